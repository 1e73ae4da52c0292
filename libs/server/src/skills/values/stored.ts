type Kept = string | number | boolean | null | undefined | void | Date | Uint8Array | ArrayBuffer;

/**
 * What storage gives back for a value. JSON values, Dates, bytes and parts stay as they are. An object with `toJSON()`
 * becomes its JSON, and any other instance a plain object without methods.
 */
export type Stored<T> = T extends Kept
  ? T
  : unknown extends T
    ? T
    : T extends PromiseLike<unknown>
      ? Stored<Awaited<T>>
      : T extends { toJSON(): infer Json }
        ? Stored<Json>
        : T extends readonly (infer Item)[]
          ? // Only a tuple is mapped, since mapping a recursive array type would never end.
            Item[] extends T
            ? Stored<Item>[]
            : { [Index in keyof T]: Stored<T[Index]> }
          : { [Key in keyof T as T[Key] extends Function ? never : Key]: Stored<T[Key]> };
