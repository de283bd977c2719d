package all

import _ "github.com/tenon-refactor/tenon/lang/cpp" // registers the provider
