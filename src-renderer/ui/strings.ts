import { defineStrings } from '../i18n/language.ts'

export const useStrings = defineStrings(
  { close: 'Close', cancel: 'Cancel', loading: 'Loading…', tryAgain: 'Try again', copy: 'Copy', copied: 'Copied' },
  { close: '关闭', cancel: '取消', loading: '加载中…', tryAgain: '重试', copy: '复制', copied: '已复制' },
)
