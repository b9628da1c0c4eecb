/** Ctrl-C, a kill and a closed terminal. Each must let work under way end in order. */
export const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const
