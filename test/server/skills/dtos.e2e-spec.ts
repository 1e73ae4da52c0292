import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { Exclude, Expose, plainToInstance, Transform, Type } from 'class-transformer';
import * as validators from 'class-validator';
import { IsDate, IsInt, IsOptional, IsString, MinDate, ValidateNested } from 'class-validator';
import { outputOf, message } from '../../support/index.js';
import { compileSchema } from '../../../libs/server/src/skills/input/schema.js';
import { skill, startApp, type TestApp } from '../../support/app.js';

function dtoWith(...decorators: PropertyDecorator[]) {
  class Dto {}
  for (const decorate of decorators) decorate(Dto.prototype, 'field');
  return Dto;
}

describe("a DTO's JSON Schema", () => {
  const DECORATORS = Object.entries(validators).filter(
    ([name, value]) =>
      /^(Is[A-Z]|Array[A-Z]|Min|Max|Not|Length|Matches|Contains|Equals|Allow|Validate(If|Nested|Promise))/.test(name) &&
      typeof value === 'function' &&
      !name.endsWith('Constraint'),
  ) as [string, (argument: unknown) => PropertyDecorator][];
  const ARGUMENTS = [undefined, null, 1, 1n, 'a', /a/i, new Date(0), () => new Date(), ['a', null], [], { a: 1 }];

  it("is made for each of class-validator's decorators, whatever its argument", async () => {
    expect(DECORATORS.length).toBeGreaterThan(100);
    for (const [, decorator] of DECORATORS) {
      for (const argument of ARGUMENTS) {
        let dto;
        try {
          dto = dtoWith(decorator(argument));
        } catch {
          continue;
        }
        expect(JSON.stringify((await compileSchema(dto)).jsonSchema)).toMatch(/^{"properties":{"field":/);
      }
    }
  });

  it.each<[string, ...PropertyDecorator[]]>([
    ['a computed MinDate', MinDate(() => new Date())],
    ['a fixed MaxDate', validators.MaxDate(new Date(0))],
    ['IsIn with null', validators.IsIn(['a', null])],
    ['IsIn with two types', validators.IsIn(['a', 1])],
    ['IsLowercase', validators.IsLowercase()],
    ['IsCreditCard', validators.IsCreditCard()],
    ['IsLatitude', validators.IsLatitude()],
    ['IsUrl with options', validators.IsUrl({ protocols: ['https'] })],
    ['Matches with a string', validators.Matches('^a$', '')],
    ['ArrayUnique with a function', validators.ArrayUnique((item: any) => item.id)],
    ['ValidateIf', validators.ValidateIf(() => true), IsString()],
    ['a nested class', ValidateNested(), Type(() => dtoWith(MinDate(() => new Date())))],
    ['a nested class behind a Transform', ValidateNested(), Transform(({ value }) => value.map(String))],
  ])('counts %s as a custom check', async (_, ...decorators) => {
    expect((await compileSchema(dtoWith(...decorators))).hasCustomChecks).toBe(true);
  });

  it.each<[object, ...PropertyDecorator[]]>([
    [{ type: 'string', maxLength: 3 }, IsOptional(), IsString(), validators.MaxLength(3)],
    [{ type: 'number' }, validators.IsNumber()],
    [{ type: 'string', format: 'email' }, validators.IsEmail()],
    [{ type: 'string', format: 'uuid' }, validators.IsUUID()],
    [{ type: 'string', pattern: '^a$' }, validators.Matches(/^a$/)],
    [{ type: 'string', enum: ['a'] }, validators.IsEnum({ A: 'a' }), validators.IsIn(['a'])],
    [{ type: 'array', items: { type: 'integer' } }, IsInt({ each: true })],
    [{ type: 'array', items: {}, uniqueItems: true }, validators.ArrayUnique()],
    [{}, validators.Allow()],
  ])('holds all of %j', async (field, ...decorators) => {
    const { jsonSchema, hasCustomChecks } = await compileSchema(dtoWith(...decorators));
    expect([(jsonSchema as any).properties, hasCustomChecks]).toEqual([{ field }, false]);
  });
});

class Payment {
  @IsDate() @MinDate(() => new Date()) @Type(() => Date) payBy!: Date;
}

@Exclude()
class Card {
  @Expose({ name: 'card_holder' }) @IsString() holder!: string;
  @IsInt() pin!: number;
}

class Login {
  @IsString() name!: string;
  @Exclude() @IsString() @Transform(({ value }) => value.trim()) password!: string;
  @Exclude() @IsOptional() @Transform(({ value }) => value.trim()) hint?: string;
  @Exclude({ toPlainOnly: true }) @IsOptional() code?: string;
  @Exclude({ toClassOnly: true }) @IsOptional() isAdmin?: boolean;
  @Expose({ groups: ['staff'] }) @IsOptional() role?: string;
  @Exclude() @IsOptional() @ValidateNested() @Type(() => Card) card?: Card;
  @Exclude() unchecked?: string;
}

class Team {
  @ValidateNested({ each: true })
  @Type(() => Login)
  @Transform(({ value }) => (value as Login[]).sort((a, b) => a.name.localeCompare(b.name)))
  members!: Login[];
}

describe('a DTO as input', () => {
  let agent: TestApp;
  const inputOf = async (id: string, data: unknown) =>
    JSON.parse(outputOf(await agent.rpc.send([{ data }], { skill: id })));
  const refusalOf = async (id: string, data: unknown) =>
    (await agent.rpc.refusal('SendMessage', message([{ data }], { skill: id }))).message;
  const ann = { name: 'ann', password: 'a' };
  const bob = { name: 'bob', password: 'b' };

  beforeAll(async () => {
    const providers = Object.entries({ Payment, Login, Team }).map(([id, input]) =>
      skill(id.toLowerCase(), (value) => JSON.stringify(value), { input }),
    );
    agent = await startApp({ providers });
  });
  afterAll(() => agent.close());

  it('is checked by a validator that cannot be described', async () => {
    expect(await refusalOf('payment', { payBy: '2001-01-01' })).toContain('input.payBy');
    expect(await inputOf('payment', { payBy: '2999-01-01' })).toEqual({ payBy: '2999-01-01T00:00:00.000Z' });
  });

  it('keeps the excluded fields that have validators, with their types and transforms', async () => {
    const data = { name: 'ann', password: ' a ', code: 'c', card: { card_holder: 'Ann', pin: 1 } };
    expect(await inputOf('login', data)).toEqual({ ...ann, code: 'c', card: { holder: 'Ann', pin: 1 } });
    expect(await inputOf('team', { members: [ann, bob] })).toEqual({ members: [ann, bob] });
    expect(plainToInstance(Login, data).password).toBeUndefined();
  });

  it('checks them', async () => {
    const members = [{ ...ann, card: { card_holder: 'Ann', pin: 'x' } }];
    expect(await refusalOf('team', { members })).toContain('input.members.0.card.pin');
  });

  it('leaves out the fields that are kept from input on purpose', async () => {
    expect(await inputOf('login', { ...ann, isAdmin: true, role: 'boss', unchecked: 'x' })).toEqual(ann);
  });

  it('gives each item of a reordered list its own excluded fields', async () => {
    expect(await inputOf('team', { members: [bob, ann] })).toEqual({ members: [ann, bob] });
  });
});
