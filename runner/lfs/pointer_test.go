package lfs

import (
	"bytes"
	"os"
	"testing"

	"pgregory.net/rapid"
)

func TestOnlyAPointersOwnContentIsStored(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		content := rapid.SliceOf(rapid.Byte()).Draw(t, "content")
		pointer, _ := Of(bytes.NewReader(content))
		if Parse(pointer.Text()) != pointer || Parse(pointer.Text()+"more") != (Pointer{}) || Parse(string(content)) != (Pointer{}) {
			t.Fatalf("misread %q", pointer.Text())
		}
		if err := Store(dir, pointer, bytes.NewReader(content)); err != nil {
			t.Fatal(err)
		}
		err := Store(dir, pointer, bytes.NewReader(append(content, 0)))
		if stored, _ := os.ReadFile(pointer.In(dir)); err == nil || !bytes.Equal(stored, content) {
			t.Fatalf("other content was taken: %v", err)
		}
	})
}
