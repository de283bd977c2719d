package all

import _ "github.com/tenon-refactor/tenon/lang/golang" // registers Go
