// Package markdown reads Markdown as GitHub would, and makes other people's text safe to show on
// GitHub and in Slack. Every function takes time in proportion to its input.
package markdown

import (
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// goldmark takes quadratic time on deep nesting and on markup that opens and never closes.
// Past these bounds, such markup is read as plain text.
const (
	maxDepth    = 32
	maxAttempts = 500
)

// parseDocument parses everything, for reading. Tables stay paragraphs, and bare URLs stay text.
func parseDocument(source []byte) ast.Node {
	return parser.NewParser(
		parser.WithBlockParsers(blockParsers(parser.NewFencedCodeBlockParser(), parser.NewHTMLBlockParser())...),
		parser.WithInlineParsers(prioritized[parser.InlineParser](
			&bounded{InlineParser: parser.NewCodeSpanParser()},
			&bounded{InlineParser: parser.NewLinkParser()},
			&bounded{InlineParser: parser.NewAutoLinkParser()},
			&bounded{InlineParser: parser.NewRawHTMLParser()},
			&bounded{InlineParser: parser.NewEmphasisParser()},
			&bounded{InlineParser: extension.NewStrikethroughParser()},
		)...),
		parser.WithParagraphTransformers(util.Prioritized(definitions{}, 0)),
	).Parse(text.NewReader(source))
}

func blockParsers(more ...parser.BlockParser) []util.PrioritizedValue {
	parsers := []parser.BlockParser{
		parser.NewSetextHeadingParser(),
		parser.NewThematicBreakParser(),
		shallow{parser.NewListParser()},
		parser.NewListItemParser(),
		parser.NewCodeBlockParser(),
		parser.NewATXHeadingParser(),
		shallow{parser.NewBlockquoteParser()},
	}
	return prioritized(append(append(parsers, more...), parser.NewParagraphParser())...)
}

func prioritized[T any](values ...T) []util.PrioritizedValue {
	list := make([]util.PrioritizedValue, len(values))
	for i, value := range values {
		list[i] = util.Prioritized(value, i)
	}
	return list
}

// shallow opens no container below maxDepth.
type shallow struct{ parser.BlockParser }

func (s shallow) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	depth := 0
	for node := parent; node != nil; node = node.Parent() {
		depth++
	}
	// A list's own next item must reach the parser, which keeps state for it.
	if depth > maxDepth && parent.Kind() != ast.KindList {
		return nil, parser.NoChildren
	}
	return s.BlockParser.Open(parent, reader, pc)
}

// bounded gives an inline parser maxAttempts in each block. Finished code and HTML are free,
// since the reader moves past all that was scanned for them.
type bounded struct {
	parser.InlineParser
	attempts int
}

func (b *bounded) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	if b.attempts >= maxAttempts {
		return nil
	}
	node := b.InlineParser.Parse(parent, block, pc)
	if node == nil || node.Kind() != ast.KindCodeSpan && node.Kind() != ast.KindRawHTML {
		b.attempts++
	}
	return node
}

func (b *bounded) CloseBlock(parent ast.Node, block text.Reader, pc parser.Context) {
	b.attempts = 0
	if closer, ok := b.InlineParser.(parser.CloseBlocker); ok {
		closer.CloseBlock(parent, block, pc)
	}
}

// definitions reads link reference definitions in paragraphs of up to maxAttempts lines.
type definitions struct{}

func (definitions) Transform(node *ast.Paragraph, reader text.Reader, pc parser.Context) {
	if node.Lines().Len() <= maxAttempts {
		parser.LinkReferenceParagraphTransformer.Transform(node, reader, pc)
	}
}

// walk calls enter on each node, parents first, and goes into those for which it returns true.
func walk(node ast.Node, enter func(ast.Node) bool) {
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		if enter(child) {
			walk(child, enter)
		}
	}
}

func segments(lines *text.Segments) []text.Segment { return lines.Sliced(0, lines.Len()) }

// lineEndings settles the characters on which Markdown parsers disagree.
var lineEndings = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\v", " ", "\f", " ", "\x00", "\ufffd")

func normalize(s string) string {
	return lineEndings.Replace(strings.ToValidUTF8(strings.TrimLeft(s, "\ufeff"), "\ufffd"))
}
