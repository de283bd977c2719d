package all

import _ "github.com/tenon-refactor/tenon/lang/java" // registers the provider
