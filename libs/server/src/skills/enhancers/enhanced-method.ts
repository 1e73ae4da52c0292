import type { CanActivate, ExceptionFilter, NestInterceptor, PipeTransform, Type } from '@nestjs/common';
import { Guards, passGuards } from '../../auth/guards.js';
import { hasCustomMetadata } from '../../nest/custom-metadata.js';
import {
  EXCEPTION_FILTERS_METADATA,
  ExecutionContextHost,
  GUARDS_METADATA,
  INTERCEPTORS_METADATA,
  PARAMTYPES_METADATA,
  PIPES_METADATA,
  type InstanceWrapper,
} from '../../nest/internals.js';
import { enhancerFor, instanceFor, isScoped, type InstanceFor } from '../../nest/scoped-instances.js';
import { OWN_METADATA } from '../agent-skill.decorator.js';
import type { TaskContext } from '../task-context.js';
import { filtered } from './filtering.js';
import { Interception } from './interception.js';
import { RecordedResponse } from './recorded-response.js';
import type { SkillRequest } from './skill-request.js';

type Method = (input: unknown, task: TaskContext) => unknown;

/** A skill's method with its own enhancers and its class's. The global ones have had their turn on the HTTP route. */
export class EnhancedMethod {
  /** The declared type of the first parameter. */
  readonly inputType?: Type;
  private readonly type: Type;
  private readonly method: Method;
  private readonly instance: InstanceFor<object>;
  private readonly guards: InstanceFor<CanActivate>[];
  private readonly pipes: InstanceFor<PipeTransform>[];
  private readonly interceptors: InstanceFor<NestInterceptor>[];
  private readonly filters: InstanceFor<ExceptionFilter>[];

  constructor(
    private readonly wrapper: InstanceWrapper<object>,
    name: string,
    guards: Guards,
    outerInterceptors: NestInterceptor[],
  ) {
    const { controllers, providers } = wrapper.host!;
    this.type = wrapper.instance.constructor as Type;
    this.method = (this.type.prototype as Record<string, Method>)[name];
    this.inputType = (Reflect.getMetadata(PARAMTYPES_METADATA, wrapper.instance, name) as Type[] | undefined)?.[0];
    this.instance = instanceFor(wrapper, controllers.get(wrapper.token) === wrapper ? controllers : providers);
    this.guards = hasCustomMetadata(this.type, name, OWN_METADATA)
      ? [
          ...guards.global(),
          ...this.declared<CanActivate>(GUARDS_METADATA, (own) => !guards.isGlobal(own, wrapper.host!)),
        ]
      : this.declared(GUARDS_METADATA);
    this.pipes = this.declared(PIPES_METADATA);
    this.interceptors = [
      ...outerInterceptors.map((each) => () => each),
      ...this.declared<NestInterceptor>(INTERCEPTORS_METADATA),
    ];
    this.filters = this.declared(EXCEPTION_FILTERS_METADATA);
  }

  /** If not, the method can simply be called. */
  get isNeeded(): boolean {
    return isScoped(this.wrapper) || [this.guards, this.pipes, this.interceptors, this.filters].flat().length > 0;
  }

  get hasPipes(): boolean {
    return this.pipes.length > 0;
  }

  guard(request: SkillRequest, response?: object): Promise<void> {
    return this.refusing(request, () => passGuards(this.guards, this.contextOf(request, response)));
  }

  pipe(input: unknown, request: SkillRequest): Promise<unknown> {
    return this.refusing(request, async () => {
      for (const pipe of await instancesOf(this.pipes, request)) {
        input = await pipe.transform(input, { type: 'body', metatype: this.inputType });
      }
      return input;
    });
  }

  async invoke(input: unknown, task: TaskContext, request: SkillRequest): Promise<unknown> {
    request.a2a.task = task;
    const call = async (): Promise<unknown> => this.method.call(await this.instance(request), input, task);
    if (this.interceptors.length + this.filters.length === 0) return call();
    try {
      const interceptors = await instancesOf(this.interceptors, request);
      return await new Interception(call, task).through(interceptors, this.contextOf(request));
    } catch (error) {
      task.signal.throwIfAborted();
      return this.filter(error, request);
    }
  }

  /** A filter may reword a refusal, but never lift it. */
  private async refusing<T>(request: SkillRequest, check: () => Promise<T>): Promise<T> {
    try {
      return await check();
    } catch (error) {
      await this.filter(error, request);
      throw error;
    }
  }

  private async filter(error: unknown, request: SkillRequest): Promise<unknown> {
    return filtered(error, await instancesOf(this.filters, request), this.contextOf(request));
  }

  private contextOf(request: SkillRequest, response: object = new RecordedResponse()): ExecutionContextHost {
    return new ExecutionContextHost([request, response], this.type, this.method);
  }

  private declared<T extends object>(
    key: string,
    isWanted: (enhancer: T | Type<T>) => boolean = () => true,
  ): InstanceFor<T>[] {
    return [this.type, this.method]
      .flatMap((target) => (Reflect.getMetadata(key, target) ?? []) as (T | Type<T>)[])
      .filter(isWanted)
      .map((enhancer) => enhancerFor(enhancer, this.wrapper.host!));
  }
}

async function instancesOf<T>(enhancers: InstanceFor<T>[], request: SkillRequest): Promise<T[]> {
  const instances: T[] = [];
  for (const instance of enhancers) instances.push(await instance(request));
  return instances;
}
