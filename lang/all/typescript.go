package all

import _ "github.com/tenon-refactor/tenon/lang/typescript" // registers the provider
