import type { NextConfig } from 'next'

const config: NextConfig = {
  output: 'standalone',
  outputFileTracingRoot: import.meta.dirname,
  outputFileTracingExcludes: { '*': ['**/sharp/**', '**/@img/**', '**/@next/safe-image*/**'] },
  images: { unoptimized: true },
  poweredByHeader: false,
  devIndicators: false,
  allowedDevOrigins: ['127.0.0.1'],
  agentRules: false,
  // `npm run typecheck` does this, for all the source at once.
  typescript: { ignoreBuildErrors: true },
}

export default config
