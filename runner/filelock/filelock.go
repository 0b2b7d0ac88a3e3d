// Package filelock takes locks that the kernel releases when their process dies.
package filelock

import (
	"context"
	"errors"
	"os"
	"syscall"
	"time"
)

// ErrLocked means that someone else has the lock.
var ErrLocked = errors.New("someone else has the lock")

// Lock is a lock that was taken.
type Lock struct {
	// File keeps the lock alive in a child process that inherits it.
	File *os.File
}

// Try locks the file at path, which it makes if need be, or returns ErrLocked.
func Try(path string) (*Lock, error) { return take(path, syscall.LOCK_EX|syscall.LOCK_NB) }

// Share takes a lock that many can have at once, and that keeps Try out. It waits for one that Try gave.
func Share(path string) (*Lock, error) { return take(path, syscall.LOCK_SH) }

func take(path string, how int) (*Lock, error) {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), how); err != nil {
		_ = file.Close()
		if errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, ErrLocked
		}
		return nil, &os.PathError{Op: "lock", Path: path, Err: err}
	}
	return &Lock{File: file}, nil
}

// Wait tries until it has the lock or ctx ends. It polls, since a blocking flock cannot be canceled.
func Wait(ctx context.Context, path string) (*Lock, error) {
	for {
		lock, err := Try(path)
		if !errors.Is(err, ErrLocked) {
			return lock, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// Release gives the lock up, for child processes too.
func (l *Lock) Release() {
	_ = syscall.Flock(int(l.File.Fd()), syscall.LOCK_UN)
	_ = l.File.Close()
}
