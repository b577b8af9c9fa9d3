import type { Framework } from './framework';

/** Socket.IO, ws and Primus. */
export const sockets: Framework = {
  routers: 'Server WebSocketServer socket spark ws wss io',
  registrations: [
    {
      calls: 'on',
      onRouter: true,
      first: /^(?!(?:error|close|open|listening|ready|connect|end|data|finish)$)/,
      trigger: 'route',
    },
  ],
  signatures: [['socket', 'data payload message']],
};
