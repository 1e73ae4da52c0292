import type { VNode } from 'preact';
import { stateName, TaskState } from '../protocol.js';
import { setup } from '../shell/setup.js';
import { agentCard } from '../try/agent.js';
import { ChoiceFilter, TextFilter } from './filters.js';

export function TaskFilters(): VNode {
  return (
    <div class="filters" role="search">
      <TextFilter name="id" label="Task or context id" />
      <ChoiceFilter
        name="state"
        label="State"
        choices={Object.values(TaskState).map((each) => [each, stateName(each)])}
      />
      {setup.agents.length > 1 && (
        <ChoiceFilter name="agent" label="Agent" choices={setup.agents.map((id) => [id, id])} />
      )}
      <TextFilter name="skill" label="Skill" list="skills" />
      <datalist id="skills">
        {agentCard.value?.skills.map(({ id }) => (
          <option key={id} value={id} />
        ))}
      </datalist>
      <TextFilter name="caller" label="Caller" />
    </div>
  );
}
