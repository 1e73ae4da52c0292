import 'reflect-metadata';
import { describe, expect, it } from 'vitest';
import { Exclude, Expose, Transform, Type } from 'class-transformer';
import { defaultMetadataStorage } from 'class-transformer/cjs/storage.js';
import {
  assertDecoratorsAreSeen,
  decoratedClassOf,
  inputInstanceOf,
  shownFieldsOf,
  typedFieldsOf,
} from './decorators.js';

class Account {
  @Exclude() password = 'secret';
  @Type(() => Account) parent?: Account;
}

describe('what is assumed of class-transformer', () => {
  it.each([Exclude(), Expose(), Transform(() => 1), Type(() => Date)])(
    'a table has each decorator (%#)',
    (decorate) => {
      class Decorated {}
      expect(decoratedClassOf(Decorated)).toBeUndefined();
      decorate(Decorated.prototype, 'field');
      expect(decoratedClassOf(Decorated)).toBe(Decorated);
    },
  );

  it('the table of types is by class and then by field', () => {
    expect(typedFieldsOf(class extends Account {})).toEqual(['parent']);
  });

  it('its executor goes down through transform(), with the level last', () => {
    const parent = new Account();
    const shown = shownFieldsOf(Object.assign(new Account(), { parent }), {});
    expect(Object.keys(shown)).toEqual(['parent']);
    expect(shown.parent).toBe(parent);
  });

  it('its executor asks getKeys() which fields to read', () => {
    expect(inputInstanceOf(Account, { password: 'given' })).toHaveProperty('password', 'given');
  });

  it('the boot stops where the decorators write to another copy of it', () => {
    expect(assertDecoratorsAreSeen).not.toThrow();
    defaultMetadataStorage.addExcludeMetadata = () => {};
    try {
      expect(assertDecoratorsAreSeen).toThrow('@Exclude() would have no effect');
    } finally {
      Reflect.deleteProperty(defaultMetadataStorage, 'addExcludeMetadata');
    }
  });
});
