package all

import _ "github.com/tenon-refactor/tenon/lang/csharp" // registers C#
