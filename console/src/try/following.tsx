import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

interface FollowingProps {
  class: string;
  label: string;
  role: 'log' | 'group';
  /** Goes back to the end whenever this changes. */
  restartOn: unknown;
  children: ComponentChildren;
}

const SLACK_PX = 24;

/** A scrolling area that stays at its end as content arrives, until the user scrolls up. */
export function Following({ class: name, label, role, restartOn, children }: FollowingProps): VNode {
  const area = useRef<HTMLDivElement>(null);
  const end = useRef(0);
  useLayoutEffect(() => {
    const element = area.current!;
    end.current = -Infinity;
    const observer = new ResizeObserver(() => {
      const newEnd = element.scrollHeight - element.clientHeight;
      if (element.scrollTop >= Math.min(end.current, newEnd) - SLACK_PX) element.scrollTop = newEnd;
      end.current = newEnd;
    });
    observer.observe(element);
    observer.observe(element.firstElementChild!);
    return () => observer.disconnect();
  }, [restartOn]);
  // What the user unfolds must stay where it is.
  const holdStill = ({ target }: MouseEvent): void => {
    if ((target as Element).closest('summary, .link')) end.current = Infinity;
  };
  return (
    <div ref={area} class={`following ${name}`} role={role} aria-label={label} tabIndex={0} onClick={holdStill}>
      <div>{children}</div>
    </div>
  );
}
