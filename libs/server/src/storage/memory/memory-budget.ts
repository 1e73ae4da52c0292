import { totalmem } from 'node:os';
import { getHeapStatistics } from 'node:v8';
import { Injectable } from '@nestjs/common';
import { Budget } from '../../concurrency/budget.js';
import { StorageSettings } from '../storage.settings.js';

/** The rest of a container is for buffers, code and garbage that has yet to be collected. */
const HEAP_IN_CONTAINER = 0.55;
/** The rest of the heap is for the app, for an overdraft, and for the copies that parsing and writing make. */
const BUDGET_IN_HEAP = 1 / 3;
const LARGEST_IN_HEAP = 3 / 4;

/** All that this process holds for callers draws on this: bodies, replies, runs, their output and deliveries. */
@Injectable()
export class MemoryBudget extends Budget {
  constructor({ limits }: StorageSettings) {
    const container = Math.min(totalmem(), process.constrainedMemory() || Infinity);
    const heap = Math.min(getHeapStatistics().heap_size_limit, container * HEAP_IN_CONTAINER);
    const capacity = limits.memoryBytes ?? heap * BUDGET_IN_HEAP;
    super(capacity, Math.max(capacity, heap * LARGEST_IN_HEAP));
  }
}
