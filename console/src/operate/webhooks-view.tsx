import type { VNode } from 'preact';
import { Problem } from '../shell/problem.js';
import { route, searchOf } from '../shell/route.js';
import { Delivery, DELIVERY_TONES } from './delivery.js';
import { ChoiceFilter, TextFilter } from './filters.js';
import { useReading, type DeliveryList } from './operator-api.js';
import { Pager } from './pager.js';
import { ViewHeading } from './view-heading.js';

export function WebhooksView(): VNode {
  const search = searchOf(route.value.query);
  const { data, error } = useReading<DeliveryList>(`/deliveries${search}`);
  return (
    <main class="page centred">
      <ViewHeading data={data} error={error}>
        Webhooks
      </ViewHeading>
      <div class="filters" role="search">
        <TextFilter name="id" label="Task id" />
        <ChoiceFilter name="state" label="State" choices={Object.keys(DELIVERY_TONES).map((each) => [each, each])} />
      </div>
      <Problem error={error} />
      {data?.deliveries.length === 0 && (
        <p class="empty sheet">{search ? 'No delivery matches.' : 'No caller has registered a webhook yet.'}</p>
      )}
      {data && data.deliveries.length > 0 && (
        <ul class="deliveries sheet" aria-label="Deliveries">
          {data.deliveries.map((delivery) => (
            <Delivery key={delivery.id} delivery={delivery} linksTask />
          ))}
        </ul>
      )}
      <Pager nextPageToken={data?.nextPageToken} />
    </main>
  );
}
