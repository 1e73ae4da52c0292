import { describe, expect, it } from 'vitest';
import { SchemaNames } from './schema-names.js';

describe('a statement in another schema', () => {
  it.each([
    ['FROM a2a.task, bullmq.event', 'FROM "order".task, "order_bullmq".event'],
    ["pg_notify('a2a_task', $1)", "pg_notify('order_task', $1)"],
    ["hashtext('nest-a2a process')", "hashtext('nest-a2a process in order')"],
    ["-- the task's row\nFROM a2a.task WHERE x = ''", "-- the task's row\nFROM \"order\".task WHERE x = ''"],
  ])('moves %j', (text, moved) => {
    expect(new SchemaNames('order').statement(text)).toBe(moved);
    expect(new SchemaNames('a2a').statement(text)).toBe(text);
  });

  it.each(["LIKE 'a2a.%'", "'it''s a2a.task'", '"a2a.task"', 'my_a2a.task', '"order"."task"'])('leaves %j', (text) => {
    expect(new SchemaNames('order').statement(text)).toBe(text);
  });
});
