// Data flows one way. Each folder may import itself, src/core and the folders listed for it.
const ENGINE_AND_BELOW = ['config', 'src/analysis', 'src/query', 'src/catalog', 'src/engine'];
const SEMANTIC_AND_BELOW = [...ENGINE_AND_BELOW, 'src/semantic'];
const SERVICES = [...SEMANTIC_AND_BELOW, 'parsers', 'indexers', 'src/search', 'src/mcp'];
const MAY_IMPORT = {
  'src/core': [],
  // Each source declares its own keys, beside its code.
  config: ['indexers'],
  parsers: [],
  'src/analysis': [],
  'src/query': ['src/analysis'],
  'src/catalog': ['config'],
  'src/engine': ENGINE_AND_BELOW,
  'src/semantic': ENGINE_AND_BELOW,
  indexers: [...SEMANTIC_AND_BELOW, 'parsers'],
  'src/search': SEMANTIC_AND_BELOW,
  'src/mcp': [...ENGINE_AND_BELOW, 'src/search'],
  'src/http': SERVICES,
  'src/cli': [...SERVICES, 'src/http'],
};

const layerRules = Object.entries(MAY_IMPORT).map(([folder, allowed]) => ({
  name: `imports-of-${folder}`,
  severity: 'error',
  from: { path: `^${folder}/` },
  to: {
    path: '^(src|config|indexers|parsers|bench|test)/',
    pathNot: `^(${[folder, 'src/core', ...allowed].join('|')})/`,
  },
}));

module.exports = {
  forbidden: [...layerRules, { name: 'no-cycles', severity: 'error', from: {}, to: { circular: true } }],
  options: { doNotFollow: { path: 'node_modules' }, tsPreCompilationDeps: true },
};
