package kotlin

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"github.com/tenon-refactor/tenon/lang/internal/syntax"
)

// The grammar misreads much valid Kotlin without reporting an error: !a.b() as (!a).b(),
// "$name" as text, x + f<T>(y) as comparisons, an annotated class as an expression. So it
// is given a plainer spelling of every file, which has only one reading.

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for _, word := range strings.Fields(words) {
		set[word] = true
	}
	return set
}

var (
	keywords = wordSet(`as break class continue do else false for fun if in interface is null object package return super
		this throw true try typealias typeof val var when while`)
	modifierWords = wordSet(`abstract actual annotation companion const crossinline data enum expect external final infix inline inner
		internal lateinit noinline open operator override private protected public sealed suspend tailrec value vararg`)
	declaringWords = wordSet("class interface fun val var object constructor typealias")
	binaryMarks    = wordSet("+ - * / % ?: && || == != === !== .. ..< < > <= in")
	prefixMarks    = wordSet("! !! - + ++ --")
	typeMarks      = wordSet(". , ? * ( ) -> & : @")
)

func isNameRune(r rune, isFirst bool) bool {
	return r == '_' || unicode.IsLetter(r) || !isFirst && unicode.IsDigit(r)
}

type respeller struct {
	text   []byte
	tokens []token
	// partner holds for a bracket or a quote the position of the other one, and outer for every token that of the bracket around it.
	partner, outer []int
	insertions     []syntax.Respelling
}

func respell(source []byte) ([]byte, []syntax.Respelling) {
	r := &respeller{text: bytes.Clone(source)}
	if bytes.HasPrefix(source, []byte("\uFEFF")) {
		copy(r.text, "   ")
	}
	for _, t := range lex(source) {
		if t.kind == commentToken {
			r.fill(t.Start, t.End, ' ')
		} else {
			r.tokens = append(r.tokens, t)
		}
	}
	r.pair()
	for i := range r.tokens {
		r.respellToken(i)
	}
	r.insert(len(source), "\n")
	return r.text, r.insertions
}

func (r *respeller) at(i int) token {
	if i < 0 || i >= len(r.tokens) {
		return token{}
	}
	return r.tokens[i]
}

// is reports whether a token is one of some words or marks, and not text that looks so.
func (r *respeller) is(i int, texts ...string) bool {
	t := r.at(i)
	return (t.kind == wordToken || t.kind == markToken) && slices.Contains(texts, t.text)
}

func (r *respeller) isName(i int) bool { return r.at(i).kind == wordToken && !keywords[r.at(i).text] }

func (r *respeller) fill(start, end int, c byte) {
	for i := start; i < end; i++ {
		r.text[i] = c
	}
}

func (r *respeller) replace(t token, text string) {
	r.fill(t.Start, t.End, ' ')
	copy(r.text[t.Start:t.End], text)
}

func (r *respeller) insert(at int, text string) {
	r.insertions = append(r.insertions, syntax.Respelling{Offset: at, Text: text, IsGlue: true})
}

// enclose puts brackets around the tokens from first up to end. Later ones go inside earlier ones.
func (r *respeller) enclose(first, end int, open, shut string) {
	r.insert(r.at(first).Start, open)
	r.insert(r.at(end-1).End, shut)
}

func (r *respeller) pair() {
	r.partner, r.outer = make([]int, len(r.tokens)), make([]int, len(r.tokens))
	open := []int{-1}
	for i, t := range r.tokens {
		top := open[len(open)-1]
		r.partner[i], r.outer[i] = i, top
		switch {
		case top >= 0 && (r.is(i, ")", "]", "}") || t.kind == templateToken && t.text == "}" || t.kind == quoteToken && r.at(top).kind == quoteToken):
			r.partner[i], r.partner[top], open = top, i, open[:len(open)-1]
		case r.is(i, "(", "[", "{"), t.kind == quoteToken, t.kind == templateToken && t.text == "${":
			open = append(open, i)
		}
	}
}

func (r *respeller) respellToken(i int) {
	if r.at(i).opensLine {
		r.respellLineStart(i)
	}
	switch t := r.tokens[i]; t.kind {
	case textToken:
		r.fill(t.Start, t.End, 'x')
	case charToken:
		r.fill(t.Start, t.End, 'x')
		r.text[t.Start], r.text[t.End-1] = '\'', '\''
		if t.End-t.Start > 3 { // read as a string, which typing tells apart by its text
			r.text[t.Start], r.text[t.End-1] = '"', '"'
		}
	case numberToken:
		r.fill(t.Start, t.End, '1')
	case quoteToken:
		if r.fill(t.Start, t.End, 'x'); r.partner[i] < i {
			r.text[t.End-1] = '"'
		} else {
			r.text[t.Start] = '"'
		}
	case templateToken:
		if t.text == "$" {
			r.enclose(i+1, i+2, "{", "}")
		}
	case wordToken:
		r.respellWord(i)
	case markToken:
		r.respellMark(i)
	}
}

// respellLineStart corrects where the grammar ends a statement: not before an accessor's modifiers or a loop's body, but before a sign.
func (r *respeller) respellLineStart(i int) {
	isLoopBody := r.is(i-1, ")") && r.is(r.partner[i-1]-1, "for")
	if next := r.modifiersEnd(i); next > i && r.isAccessor(next) || isLoopBody {
		r.joinLine(i)
	} else if r.is(i, "+", "-", "::", "[") && r.is(r.outer[i], "{") && r.endsOperand(i-1) {
		r.insert(r.at(i-1).End, ";")
	}
}

func (r *respeller) respellWord(i int) {
	switch t := r.tokens[i]; {
	case t.text == "if" && r.isGuard(i):
		r.replace(t, ",")
	case t.text == "by" && r.isKeyword(i):
		r.separateBody(i)
	case t.text == "suspend" && r.isKeyword(i):
		r.replace(t, "")
	case (t.text == "for" || t.text == "while") && r.is(i+1, "(") && (r.is(i-1, "else") || r.is(i-1, ")") && r.is(r.partner[i-1]-1, "if")):
		r.enclose(i, r.loopEnd(i), "{", "\n}") // the grammar's branches are no loops
	case t.text == "class" && !r.is(i-1, "::"):
		r.joinConstructor(i + 2)
	case keywords[t.text], r.isKeyword(i):
	case modifierWords[t.text] && r.isModifier(i):
		if t.text != "companion" {
			r.replace(t, "open") // the grammar takes some modifiers for names
		}
		r.joinLine(i + 1)
	default:
		r.fill(t.Start, t.End, 'x')
		isOperand := r.at(i-1).kind == markToken && binaryMarks[r.at(i-1).text] && !r.is(i-1, "<", ">") || r.isName(i-1) && !t.opensLine && !r.isKeyword(i-1)
		if !isOperand {
			return
		}
		if end, isGeneric := r.chainEnd(i, true); isGeneric {
			r.enclose(i, end, "(", ")")
		}
	}
}

// joinLine takes away the line ends before a token.
func (r *respeller) joinLine(i int) {
	if r.at(i).opensLine {
		r.fill(r.at(i-1).End, r.at(i).Start, ' ')
	}
}

// loopEnd returns the position after a loop's block, or else after the line of its body.
func (r *respeller) loopEnd(loop int) int {
	end := r.partner[loop+1] + 1
	if r.is(end, "{") {
		return r.partner[end] + 1
	}
	for end = max(r.partner[min(end, len(r.tokens)-1)], end) + 1; end < len(r.tokens) && !r.at(end).opensLine && !r.is(end, "}", ";", "else"); {
		end = max(r.partner[end], end) + 1
	}
	return min(end, len(r.tokens))
}

// joinConstructor brings a primary constructor, which may start at a token, onto its class's line.
func (r *respeller) joinConstructor(start int) {
	if r.is(start, "<") {
		start = max(r.typeArgumentsEnd(start), start)
	}
	end := r.modifiersEnd(start)
	for i := start; i <= end && r.is(end, "constructor"); i = max(r.partner[i], i) + 1 {
		r.joinLine(i)
	}
}

// modifiersEnd returns the position after the modifiers and annotations that start at a token.
func (r *respeller) modifiersEnd(i int) int {
	for modifierWords[r.at(i).text] || r.is(i, "@") {
		if i++; r.is(i-1, "@") {
			_, i = r.annotationAt(i)
		}
	}
	return i
}

// isKeyword reports whether a word that may also be a name is a keyword here.
func (r *respeller) isKeyword(i int) bool {
	if r.is(i-1, ".", "?.", "::", "fun", "val", "var") {
		return false
	}
	switch r.at(i).text {
	case "import":
		return r.outer[i] < 0 && r.at(i+1).kind == wordToken
	case "by", "where":
		return r.endsOperand(i-1) && (r.at(i+1).kind == wordToken || r.is(i+1, "(", "::")) || r.is(i-1, ">", "?") && r.at(i+1).kind == wordToken
	case "catch", "finally":
		return r.is(i-1, "}")
	case "init":
		return r.is(i+1, "{")
	case "constructor":
		return r.is(i+1, "(")
	case "get", "set":
		return r.isAccessor(i) || r.is(i-1, "@") && r.is(i+1, ":")
	case "file", "field", "property", "receiver", "param", "setparam", "delegate":
		return r.is(i-1, "@") && r.is(i+1, ":")
	case "out", "reified":
		isFunctionType := r.is(i+1, "(") && r.is(r.partner[i+1]+1, "->")
		return r.is(i-1, "<", ",") && (r.isName(i+1) && r.is(i+2, ">", ",", ":", "<", "?", ".", "&") || r.is(i+1, "@") || isFunctionType)
	case "vararg", "noinline", "crossinline":
		return r.at(i+1).kind == wordToken
	case "suspend":
		return r.is(i-1, ":", "<", "(", ",", "=", "->", "as", "?") && (r.is(i+1, "(") || r.isName(i+1)) && !r.isModifier(i)
	}
	return false
}

func (r *respeller) isAccessor(i int) bool {
	if !r.is(i, "get", "set") || r.is(i-1, "=", "return", "(", ",", "->", "{") {
		return false
	}
	if r.is(i+1, "(") {
		shut := r.partner[i+1]
		return r.is(shut+1, "=", "{", ":") && (shut == i+2) == r.is(i, "get")
	}
	isAlone := r.at(i+1).opensLine || r.at(i+1).kind == noToken || r.is(i+1, ";", "}")
	isAnnotated := r.is(i-2, "@") || r.is(i-1, ")") && r.is(r.partner[i-1]-2, "@")
	return isAlone && (isAnnotated || !r.at(i).opensLine && r.is(i-1, "private", "protected", "internal", "public"))
}

func (r *respeller) isModifier(i int) bool {
	const longestRun = 12
	if r.is(i-1, ".", "?.", "::", "=", "return", "?:") || r.at(i+1).opensLine && r.is(i, "value", "data", "annotation", "operator", "actual", "inner", "open") && !r.at(i).opensLine {
		return false
	}
	for next := i + 1; next < i+longestRun; next++ {
		switch t := r.at(next); {
		case t.opensLine && r.is(next-1, "value", "data", "actual", "annotation"):
			return false
		case r.is(next, "@"):
			return t.Start > r.at(next-1).End
		case t.kind != wordToken:
			return false
		case declaringWords[t.text], r.isAccessor(next):
			return true
		case !modifierWords[t.text]:
			return false
		}
	}
	return false
}

// isGuard recognises the if in "is Cat if hungry ->", which then reads as one more condition.
func (r *respeller) isGuard(i int) bool {
	if r.at(i).opensLine || !r.endsOperand(i-1) && !r.is(i-1, ">", "?") {
		return false
	}
	for i++; i < len(r.tokens) && !r.at(i).opensLine && !r.is(i, ";", "}", "else"); i = max(r.partner[i], i) + 1 {
		if r.is(i, "->") {
			return true
		}
	}
	return false
}

// separateBody keeps the body in "class A : B by b {}" from being read as a lambda.
func (r *respeller) separateBody(by int) {
	for i := by - 1; i > r.outer[by] && !r.is(i, "val", "var", "fun", "}", ";"); i = min(r.partner[i], i) - 1 {
		if end, _ := r.chainEnd(by+1, false); r.is(i, "class", "object") && r.is(end, "{") {
			r.insert(r.at(end-1).End, ",x")
			return
		}
	}
}

func (r *respeller) endsOperand(i int) bool {
	switch t := r.at(i); t.kind {
	case wordToken:
		return !keywords[t.text] || r.is(i, "this", "null", "true", "false", "super") || r.is(i-1, "::")
	case markToken:
		if r.is(i, "!!", "++", "--") {
			return !t.opensLine && r.at(i-1).End == t.Start && !r.is(i-1, "(", "[", "!!", "++", "--")
		}
		return r.is(i, "]", "}") || r.is(i, ")") && !r.is(r.partner[i]-1, "if", "while", "for")
	default:
		return t.kind == numberToken || t.kind == charToken || t.kind == quoteToken
	}
}

func (r *respeller) respellMark(i int) {
	switch t := r.tokens[i]; {
	case t.text == "}":
		r.insert(t.Start, "\n")
	case t.text == "," && r.is(i+1, ">", "]"), t.text == ";" && r.is(i-1, ";", "}") && r.is(i+1, "}", ";"):
		r.replace(t, "")
	case t.text == "&" && r.is(i+1, "Any"):
		r.replace(t, "")
		r.tokens[i+1].kind = noToken
		r.replace(r.tokens[i+1], "")
	case t.text == "?::":
		r.replace(t, " ::")
	case t.text == "[" && r.is(i+1, "]"):
		r.insert(t.End, "1")
	case t.text == "@" && (r.at(i-1).End < t.Start || r.at(i-1).kind != wordToken):
		r.bracketAnnotation(i + 1)
	case t.text == "<" && r.isName(i-1) && !r.is(i-2, "class", "interface", "typealias"):
		if end := r.typeArgumentsEnd(i); end > 0 && (r.is(end, "::") || r.opensArguments(end)) && (r.isName(end-2) || r.is(end-2, ">")) {
			r.insert(r.at(end-1).Start, "?")
		}
	case t.text == "!" && r.is(i+1, "is", "in"):
	case prefixMarks[t.text] && (t.text == "!" || t.opensLine || !r.endsOperand(i-1)):
		if end, _ := r.chainEnd(i+1, true); end > i+2 {
			r.enclose(i+1, end, "(", ")")
		}
	}
}

// bracketAnnotation writes @A(b) as @[A(b)], so that (b) is not an annotated expression.
func (r *respeller) bracketAnnotation(i int) {
	isOfFile, next := r.is(i, "file"), r.modifiersEnd(i-1)
	if declares := declaringWords[r.at(next).text] && !r.is(next+1, ":", "{") || r.isAccessor(next); declares && !isOfFile && !r.is(i-3, "when") {
		r.insert(r.at(i-1).Start, " open ") // no expression starts with a modifier
	}
	start, end := r.annotationAt(i)
	if r.isName(start) {
		r.enclose(start, end, "[", "]")
	}
	if !isOfFile {
		r.joinLine(end)
	}
	if r.is(end, "for", "while", "do") {
		r.insert(r.at(end).Start, "1;") // a loop is no expression, and only those take annotations
	}
}

// annotationAt returns the bounds of what follows an @, without its target.
func (r *respeller) annotationAt(i int) (start, end int) {
	if r.is(i+1, ":") {
		i += 2
	}
	if r.is(i, "[") {
		return i, r.partner[i] + 1
	}
	for end = i + 1; r.is(end, ".") && r.isName(end+1); {
		end += 2
	}
	if r.is(end, "<") {
		end = max(r.typeArgumentsEnd(end), end)
	}
	if r.is(end, "(") && r.at(end).Start == r.at(end-1).End {
		end = r.partner[end] + 1
	}
	return i, end
}

// typeArgumentsEnd returns the position after the > that closes a <, or 0 if no types lie between.
func (r *respeller) typeArgumentsEnd(open int) int {
	const longest = 200
	depth := 0
	for i := open; i < open+longest; i++ {
		switch {
		case r.is(i, "<"):
			depth++
		case r.is(i, ">") && depth == 1 && r.outer[i] == r.outer[open]:
			return i + 1
		case r.is(i, ">"):
			depth--
		case !r.isName(i) && !r.is(i, "in") && (r.at(i).kind != markToken || !typeMarks[r.at(i).text]), depth < 1:
			return 0
		}
	}
	return 0
}

func (r *respeller) opensArguments(i int) bool {
	return r.is(i, "(", "{") || r.isName(i) && r.is(i+1, "@") && r.is(i+2, "{")
}

// chainEnd returns the position after an operand and its calls, members and indexes.
func (r *respeller) chainEnd(i int, withLambdas bool) (end int, isGeneric bool) {
	if !r.isName(i) && !r.is(i, "this", "super", "(") && r.at(i).kind != quoteToken && r.at(i).kind != numberToken {
		return i, false
	}
	for end = max(r.partner[i], i) + 1; ; {
		sameLine := !r.at(end).opensLine
		switch {
		case r.is(end, ".", "?.", "::") && r.at(end+1).kind == wordToken, r.is(end, "@") && r.at(end).Start == r.at(end-1).End && r.isName(end+1):
			end += 2
		case sameLine && (r.is(end, "(", "[", "!!") || withLambdas && r.is(end, "{")):
			end = r.partner[end] + 1
		case sameLine && withLambdas && r.isName(end) && r.opensArguments(end):
			end = r.partner[end+2] + 1
		case r.is(end, "<") && r.typeArgumentsEnd(end) > 0 && r.opensArguments(r.typeArgumentsEnd(end)):
			end, isGeneric = r.typeArgumentsEnd(end), true
		default:
			return end, isGeneric
		}
	}
}
