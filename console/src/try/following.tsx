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
  useLayoutEffect(() => {
    const element = area.current!;
    let end = -Infinity;
    const observer = new ResizeObserver(() => {
      const newEnd = element.scrollHeight - element.clientHeight;
      if (element.scrollTop >= Math.min(end, newEnd) - SLACK_PX) element.scrollTop = newEnd;
      end = newEnd;
    });
    observer.observe(element);
    observer.observe(element.firstElementChild!);
    return () => observer.disconnect();
  }, [restartOn]);
  return (
    <div ref={area} class={`following ${name}`} role={role} aria-label={label} tabIndex={0}>
      <div>{children}</div>
    </div>
  );
}
