import { defineStrings } from '../i18n/language.ts'

export const useStrings = defineStrings(
  {
    settings: 'Settings',
    dsh: 'DeepSeek Harness',
    appearance: 'Appearance',
    language: 'Language',
    system: 'Same as the system',
    about: 'About',
    version: 'Version',
    dataFolder: 'Data folder',
    sample: 'Sample project',
  },
  {
    settings: '设置',
    dsh: 'DeepSeek Harness',
    appearance: '外观',
    language: '语言',
    system: '跟随系统',
    about: '关于',
    version: '版本',
    dataFolder: '数据文件夹',
    sample: '示例项目',
  },
)
