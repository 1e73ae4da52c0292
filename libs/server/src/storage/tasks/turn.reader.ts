import type { ArtifactChange, Message } from '@a2a/protocol';
import { Injectable, Logger } from '@nestjs/common';
import { TooLargeToHold } from '../../concurrency/hold.js';
import type { Memory } from '../../concurrency/tally.js';
import { Database, type Statement } from '../database/database.js';
import type { TurnEntity } from '../entities/turn.entity.js';
import { readWithin } from '../memory/read-within.js';
import { findTurnByDigest, readTurn, readTurnRequest, readTurns } from '../sql/read-turns.sql.js';
import { labelOf } from './task-label.js';
import { parsed, type TaskHead, type TaskRecord, type TurnRequest } from './task-record.js';

export interface EarlierTurn {
  firstSeq: number;
  endedAt: Date;
  message?: Message;
  reply?: Message;
  artifacts: ArtifactChange[];
}

type TurnRow = TurnEntity & { size: number };

/** Reads the turns of a task that were answered. What it reads stays on the hold that it is given. */
@Injectable()
export class TurnReader {
  private readonly logger = new Logger('A2aTasks');

  constructor(private readonly database: Database) {}

  /**
   * The turns before a task's current one. Those before `messagesFrom` come without their messages, and so do as many
   * more as it takes for this process to hold the rest. The protocol lets a server shorten a history.
   */
  async earlier(task: TaskHead, messagesFrom: number, withArtifacts: boolean, hold: Memory): Promise<EarlierTurn[]> {
    const { key, turn } = task;
    for (let from = messagesFrom; turn > 1 && (from < turn || withArtifacts); from = Math.ceil((from + turn) / 2)) {
      try {
        const rows = await this.read(readTurns, [key, from, turn, withArtifacts], hold);
        if (from > messagesFrom) {
          this.logger.warn(
            `Left the turns before ${from} out of a history that is too large for this process: ${labelOf(task)}`,
          );
        }
        // One by one, so that the text of each can go once it is parsed.
        return Array.from({ length: rows.length }, () => turnOf(rows.pop()!)).reverse();
      } catch (error) {
        if (!(error instanceof TooLargeToHold) || from >= turn) throw error;
      }
    }
    return [];
  }

  async one(key: string, turn: number, hold: Memory): Promise<EarlierTurn | undefined> {
    const [row] = await this.read(readTurn, [key, turn], hold);
    return row && turnOf(row);
  }

  /** Undefined if the database no longer has the task in a later turn, as after a failover. */
  async first(task: TaskRecord, hold: Memory): Promise<Pick<TaskRecord, 'request' | 'message'> | undefined> {
    if (task.turn === 1) return task;
    const [row] = await this.read(readTurnRequest, [task.key, 1], hold);
    return row && { request: JSON.parse(row.request) as TurnRequest, message: JSON.parse(row.message) as Message };
  }

  /** Whether a message with this digest has begun one of the task's turns. */
  async hasTakenAnswer(task: TaskRecord, digest: string): Promise<boolean> {
    if (task.digest === digest) return true;
    return task.turn > 2 && (await this.database.query(findTurnByDigest, [task.key, digest])).length > 0;
  }

  private async read(statement: Statement, values: unknown[], hold: Memory): Promise<TurnRow[]> {
    const found = await readWithin(
      hold,
      async (allowance) => {
        const rows = await this.database.query<TurnRow>(statement, [...values, allowance]);
        const size = rows[0]?.size ?? 0;
        return { rows, size, isWhole: size <= allowance };
      },
      ({ rows }) => rows.flatMap(({ request, message, reply, artifacts }) => [request, message, reply, artifacts]),
    );
    return found!.rows;
  }
}

function turnOf({ firstSeq, endedAt, message, reply, artifacts }: TurnRow): EarlierTurn {
  return { firstSeq, endedAt, message: parsed(message), reply: parsed(reply), artifacts: parsed(artifacts) ?? [] };
}
