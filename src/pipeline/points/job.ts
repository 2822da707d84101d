import type { Order } from '../order.js';

export interface Job {
  messageId: string;
  order: Order;
}

export type Effect = (jobs: Job[]) => void;
