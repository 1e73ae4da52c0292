/** The folders of libs/server/src, from the top. Each imports only from the rows below its own. */
const LAYERS = [
  ['service', 'console', 'health', 'telemetry'],
  ['bindings'],
  ['webhooks', 'cards'],
  ['engine'],
  ['agents'],
  ['skills'],
  ['auth'],
  ['storage'],
  ['options', 'concurrency', 'nest'],
];

const SERVER = '^libs/server/src';
const SPEC = '[.]spec[.]ts$';
const PUBLIC_ENTRY = '^libs/(client/src/(card|plain)|[^/]+/src/index)[.]ts$';
const SIBLING_ENTRY = '^libs/([^/]+/src/internal|protocol/src/(card|browser))[.]ts$';

const anyOf = (folders) => `(${folders.join('|')})`;

const layerRules = LAYERS.map((row, index) => ({
  name: `${row.join('-')}-imports-only-from-below`,
  from: { path: `${SERVER}/${anyOf(row)}/` },
  to: { path: SERVER, pathNot: `${SERVER}/${anyOf(['$1', ...LAYERS.slice(index + 1).flat()])}/` },
}));

const rules = [
  ...layerRules,
  {
    name: 'every-server-folder-has-a-layer',
    from: { path: `${SERVER}/[^/]+/`, pathNot: `${SERVER}/${anyOf(LAYERS.flat())}/` },
    to: {},
  },
  { name: 'no-cycle', from: {}, to: { circular: true } },
  { name: 'no-folder-cycle', scope: 'folder', from: { path: '^libs/[^/]+/src/' }, to: { circular: true } },
  {
    name: 'libraries-meet-at-entry-files',
    from: { path: '^(libs/[^/]+|console)/' },
    // The contracts are what the console's page and its server agree on.
    to: { path: '^libs/', pathNot: ['^$1/', PUBLIC_ENTRY, SIBLING_ENTRY, `${SERVER}/console/.*[.]contract[.]ts$`] },
  },
  {
    name: 'apps-use-public-entries',
    from: { path: '^(apps|test/probe)/', pathNot: '^apps/cli/' },
    to: { path: '^libs/', pathNot: PUBLIC_ENTRY },
  },
  {
    // It ships in the package, and checks its config file with the libraries' own schemas.
    name: 'cli-uses-entry-files',
    from: { path: '^apps/cli/' },
    to: { path: '^libs/', pathNot: [PUBLIC_ENTRY, SIBLING_ENTRY] },
  },
  {
    name: 'apps-use-no-private-library',
    from: { path: '^(apps|test/probe)/' },
    to: { path: '^libs/(protocol|http)/' },
  },
  {
    name: 'protocol-stands-alone',
    from: { path: '^libs/protocol/' },
    to: { path: '^libs/|node_modules/@nestjs/', pathNot: '^libs/protocol/' },
  },
  {
    name: 'nest-internals-stay-in-one-folder',
    from: { path: '^(libs|apps)/', pathNot: [`${SERVER}/nest/`, SPEC] },
    to: { path: 'node_modules/@nestjs/(common|core)/(?!index[.])' },
  },
  {
    name: 'class-transformer-internals-stay-in-one-folder',
    from: { path: '^(libs|apps)/', pathNot: `${SERVER}/skills/values/class-transformer/` },
    to: { path: 'node_modules/class-transformer/(?!(cjs|types)/index[.])' },
  },
];

module.exports = {
  forbidden: rules.map((rule) => ({ severity: 'error', ...rule })),
  options: {
    doNotFollow: { path: 'node_modules' },
    tsConfig: { fileName: 'tsconfig.json' },
    // Imports of types count too.
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default'] },
  },
};
