package tested

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"crypto/sha512"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path"
	"strings"
	"time"
)

const (
	// maxTarball is several times the largest, and keeps a wrong server from filling the disk.
	maxTarball = 1 << 30
	mirrorFix  = "name a mirror of the npm registry with --registry or npm_config_registry"
)

var stallAfter = time.Minute

// alive puts off a timer at each write.
type alive struct{ *time.Timer }

func (a alive) Write(p []byte) (int, error) {
	a.Reset(stallAfter)
	return len(p), nil
}

func download(ctx context.Context, to io.Writer, registry, path, integrity string) error {
	base, err := url.Parse(registry)
	if err != nil || base.Host == "" || base.Scheme != "https" && base.Scheme != "http" {
		return errors.New("the registry is no http or https URL; write it like " + publicRegistry)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(stallAfter, func() { cancel(fmt.Errorf("nothing came for %v", stallAfter)) })
	defer stall.Stop()
	// A mirror's path or user may be a token, so errors name only its host.
	failed := func(err error) error {
		if withURL, ok := errors.AsType[*url.Error](err); ok {
			err = withURL.Err
		}
		return fmt.Errorf("download it from %s: %w; try again, or %s", base.Host, err, mirrorFix)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, base.JoinPath(path).String(), nil)
	if err != nil {
		return failed(err)
	}
	// Otherwise a server that labels the file as gzip-encoded would have it unpacked on the way.
	request.Header.Set("Accept-Encoding", "identity")
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return failed(err)
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return failed(fmt.Errorf("HTTP %d", reply.StatusCode))
	}
	sum := sha512.New()
	if _, err := io.Copy(io.MultiWriter(to, sum, alive{stall}), io.LimitReader(reply.Body, maxTarball)); err != nil {
		return failed(err)
	}
	if "sha512-"+base64.StdEncoding.EncodeToString(sum.Sum(nil)) != integrity {
		return fmt.Errorf("what %s sent does not have the tested checksum, and was thrown away; try again, or %s", base.Host, mirrorFix)
	}
	return nil
}

// unpack writes what is in the folders that match a pattern. No name can lead out of dir.
func unpack(tarball, folder, dir string) error {
	file, err := os.Open(tarball)
	if err != nil {
		return err
	}
	defer file.Close()
	plain, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	depth := strings.Count(folder, "/") + 1
	for entries := tar.NewReader(plain); ; {
		entry, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		parts := strings.SplitN(entry.Name, "/", depth+1)
		if len(parts) <= depth || entry.Typeflag == tar.TypeDir {
			continue
		}
		if wanted, _ := path.Match(folder, path.Join(parts[:depth]...)); !wanted {
			continue
		}
		if entry.Typeflag != tar.TypeReg {
			return fmt.Errorf("%q is not a plain file", entry.Name)
		}
		if err := write(root, parts[depth], 0o644|entry.FileInfo().Mode()&0o111, entries); err != nil {
			return err
		}
	}
}

func write(root *os.Root, name string, mode os.FileMode, content io.Reader) error {
	if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Sync(), file.Close())
}
