package all

import _ "github.com/tenon-refactor/tenon/lang/python" // registers the provider
