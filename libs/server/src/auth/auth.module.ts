import { Module } from '@nestjs/common';
import { DiscoveryModule } from '@nestjs/core';
import { AuthSettings } from './auth.settings.js';
import { Authenticator } from './authenticator.js';
import { Guards } from './guards.js';

/** Who may call. */
@Module({
  imports: [DiscoveryModule],
  providers: [AuthSettings, Authenticator, Guards],
  exports: [Authenticator, Guards],
})
export class AuthModule {}
