import { Injectable, SetMetadata, type ExecutionContext } from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import { AuthGuard, PassportStrategy } from '@nestjs/passport';
import { SignJWT } from 'jose';
import { ExtractJwt, Strategy } from 'passport-jwt';

const SECRET = 'the key of a service under test, and of nothing else';

export interface User {
  userId: number;
  username: string;
}

export const Public = () => SetMetadata('isPublic', true);

export function tokenFor({ userId, username }: User): Promise<string> {
  return new SignJWT({ userId, username }).setProtectedHeader({ alg: 'HS256' }).sign(Buffer.from(SECRET));
}

@Injectable()
export class JwtStrategy extends PassportStrategy(Strategy) {
  constructor() {
    super({ jwtFromRequest: ExtractJwt.fromAuthHeaderAsBearerToken(), secretOrKey: SECRET });
  }

  validate({ userId, username }: User): User {
    return { userId, username };
  }
}

/** Looks for the mark on the handler alone, as many do. */
@Injectable()
export class JwtAuthGuard extends AuthGuard('jwt') {
  constructor(private readonly reflector: Reflector) {
    super();
  }

  override canActivate(context: ExecutionContext) {
    return this.reflector.get<boolean>('isPublic', context.getHandler()) || super.canActivate(context);
  }
}
