import { TaskState } from '@a2a/protocol';
import { Injectable } from '@nestjs/common';
import { DiscoveryService, MetadataScanner } from '@nestjs/core';
import type { NotificationFilter, NotificationHandler } from '../notification.dispatcher.js';
import { ON_TASK_NOTIFICATION } from './on-task-notification.decorator.js';

type Methods = Record<string, NotificationHandler['handle']>;

const STATES: unknown[] = Object.values(TaskState);

/** Finds the methods that are decorated with `@OnTaskNotification`. */
@Injectable()
export class HandlerExplorer {
  constructor(
    private readonly discovery: DiscoveryService,
    private readonly scanner: MetadataScanner,
  ) {}

  explore(): NotificationHandler[] {
    const wrappers = [...this.discovery.getProviders(), ...this.discovery.getControllers()];
    const isSingleton = new Map(
      wrappers.map((wrapper) => [
        wrapper.instance as unknown,
        wrapper.isDependencyTreeStatic() && !wrapper.isTransient,
      ]),
    );
    return [...isSingleton].flatMap(([instance, singleton]) => {
      const handlers = typeof instance === 'object' && instance ? this.handlersOf(instance as Methods) : [];
      if (singleton || handlers.length === 0) return handlers;
      throw new Error(`${handlers[0].name} handles notifications, so its provider must have the default scope`);
    });
  }

  private handlersOf(instance: Methods): NotificationHandler[] {
    return this.scanner.getAllMethodNames(Object.getPrototypeOf(instance) as object | null).flatMap((method) => {
      if (typeof instance[method] !== 'function') return [];
      const filter = Reflect.getMetadata(ON_TASK_NOTIFICATION, instance[method]) as NotificationFilter | undefined;
      if (!filter) return [];
      const name = `${instance.constructor.name}.${method}`;
      const unknown = [filter.state ?? []].flat().find((state) => !STATES.includes(state));
      if (unknown) throw new Error(`${name} listens to the state "${unknown}". Use a value of TaskState`);
      return { ...filter, name, handle: (notification) => instance[method](notification) };
    });
  }
}
