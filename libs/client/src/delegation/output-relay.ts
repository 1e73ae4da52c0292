import { isActive, Parts, textOf, type ArtifactChange, type Task, type TaskChange } from '@a2a/protocol';
import type { ArtifactWriter, TaskContext } from 'nest-a2a';
import type { DelegateOptions } from './delegation.types.js';

/** Shows a remote task's output as the local task's. Its artifacts are named `name`, `name-2` and so on. */
export class OutputRelay {
  /** By remote id. */
  private readonly names = new Map<string, string>();
  private readonly writers = new Map<string, ArtifactWriter>();

  constructor(
    private readonly task: TaskContext,
    private readonly name: string,
    private readonly options: DelegateOptions,
  ) {}

  /** For output that an earlier turn has shown, so that later artifacts get the names that they had in any run. */
  pass({ artifacts = [] }: Task): void {
    for (const { artifactId } of artifacts) this.nameOf(artifactId);
  }

  async show(change: TaskChange): Promise<void> {
    if ('artifact' in change) return this.showArtifact(change);
    const { state, message } = change.status;
    const text = message && isActive(state) && this.options.progress !== false && textOf(message);
    if (text) await this.task.progress(`${this.name}: ${text}`);
  }

  /** Artifacts stay open until the remote task is over, since an agent that resumes it writes them again. */
  async end(): Promise<void> {
    for (const writer of this.writers.values()) await writer.end();
  }

  private nameOf(id: string): string {
    if (!this.names.has(id))
      this.names.set(id, this.names.size === 0 ? this.name : `${this.name}-${this.names.size + 1}`);
    return this.names.get(id)!;
  }

  private async showArtifact({ artifact, append }: ArtifactChange): Promise<void> {
    if (this.options.artifacts === false) return;
    const { artifactId, parts, description, metadata } = artifact;
    const name = this.nameOf(artifactId);
    if (parts.every(({ text }) => text === '') && (append || !this.writers.has(name))) return;
    const writer = this.writers.get(name) ?? this.task.artifact({ name, description, metadata });
    this.writers.set(name, writer);
    await (append ? writer.write(new Parts(parts)) : writer.replace(new Parts(parts)));
  }
}
