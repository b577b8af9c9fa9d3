import type { Framework } from './framework';

/** NestJS. TypeGraphQL and routing-controllers name their decorators alike. */
export const nest: Framework = {
  methods: [
    { decorators: 'Get Post Put Patch Delete All Head Sse', trigger: 'route' },
    { decorators: 'Query Mutation ResolveField FieldResolver', trigger: 'route' },
    { decorators: 'SubscribeMessage MessagePattern GrpcMethod', trigger: 'route' },
    { names: 'handleConnection handleDisconnect', trigger: 'route' },
    { decorators: 'Cron Interval', trigger: 'timer' },
    { decorators: 'Process OnEvent EventPattern OnWorkerEvent', trigger: 'job' },
    { names: 'process', trigger: 'job' },
    { decorators: 'Timeout', trigger: 'start-up' },
    {
      names: 'canActivate intercept use',
      trigger: 'middleware',
      globalBy: 'APP_GUARD APP_INTERCEPTOR useGlobalGuards useGlobalInterceptors forRoutes',
    },
    {
      names: `onModuleInit onModuleDestroy onApplicationBootstrap onApplicationShutdown
        beforeApplicationShutdown`,
      trigger: 'start-up',
    },
  ],
};
