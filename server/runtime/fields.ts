// Reads some fields of a hash in the shape that HGETALL gives, so defaults and types need no change.
export { readFields } from './clients/ioredis';
