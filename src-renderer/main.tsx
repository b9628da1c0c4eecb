import { QueryClientProvider } from '@tanstack/react-query'
import { StrictMode } from 'react'
import { createRoot } from 'react-dom/client'
import { connect } from './api/connection.ts'
import { outdateNow } from './api/outdate.ts'
import { queryClient } from './api/queries.ts'
import { App } from './shell/app.tsx'
import './theme.css'

void connect()
// A fresh address for a tab that is already open differs only in its fragment, so the page does not reload.
addEventListener('hashchange', () => void connect())
addEventListener('focus', outdateNow)

createRoot(document.getElementById('root')!).render(
  <StrictMode>
    <QueryClientProvider client={queryClient}>
      <App />
    </QueryClientProvider>
  </StrictMode>,
)
