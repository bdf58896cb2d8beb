// The runtime is optional and large, so the build takes its types from the small package that it re-exports.
declare module 'onnxruntime-node' {
  export * from 'onnxruntime-common';
}
