// How the nodes of a document relate, so that a member which a program adds to
// one of them is found on the others. Unlisted stands for all that is left out.
interface Node extends Unlisted {
  parentNode: HTMLElement; parentElement: HTMLElement; ownerDocument: Document; childNodes: Node[] & Unlisted;
  firstChild: Node; lastChild: Node; nextSibling: Node; previousSibling: Node;
}
interface ChildNode extends Node {}
interface ParentNode extends Node {}
interface Text extends Node {}
interface Element extends Node {}
interface HTMLElement extends Element {}
interface Document extends Node {}
