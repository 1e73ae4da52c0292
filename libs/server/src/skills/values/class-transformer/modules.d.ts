// class-transformer ships the types of these two modules apart from them.
declare module 'class-transformer/cjs/storage.js' {
  export * from 'class-transformer/types/storage.js';
}

declare module 'class-transformer/cjs/TransformOperationExecutor.js' {
  import type { ClassTransformOptions, TransformationType } from 'class-transformer';

  export class TransformOperationExecutor {
    constructor(direction: TransformationType, options: ClassTransformOptions);
    transform(
      source: unknown,
      value: unknown,
      type?: unknown,
      listType?: unknown,
      isMap?: boolean,
      level?: number,
    ): unknown;
    getKeys(type: unknown, value: object, isMap: boolean): string[];
  }
}
