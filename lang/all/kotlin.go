package all

import _ "github.com/tenon-refactor/tenon/lang/kotlin" // registers the provider
