// The gateway serves this module from its jar.
export * from "htm/preact/standalone";
