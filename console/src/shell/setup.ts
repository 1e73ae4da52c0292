import { SETUP_ELEMENT_ID, type PageSetup } from '../../../libs/server/src/console/page.contract.js';

export const setup = JSON.parse(document.getElementById(SETUP_ELEMENT_ID)!.textContent) as PageSetup;

/** Taken from the page's own address, which has any prefix that the app or a proxy adds. */
const mount = location.origin + location.pathname.replace(/\/console\/*$/i, '');

export const OPERATOR_API = `${mount}/console/api`;

export function endpointOf(agent: string): string {
  return agent === setup.agents[0] ? mount : `${mount}/${agent}`;
}
