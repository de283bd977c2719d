package all

import _ "github.com/tenon-refactor/tenon/lang/rust" // registers itself
