// Package cache keeps values on disk between runs, by a digest of all that they
// were computed from. Whatever goes wrong with it is a miss, and costs only time.
package cache

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/cache"
)

// A Digest stands for some content.
type Digest [sha256.Size]byte

// DigestOf returns the digest of a list of texts.
func DigestOf[T string | []byte](texts ...T) Digest {
	hash := sha256.New()
	for _, text := range texts {
		fmt.Fprintln(hash, len(text))
		hash.Write([]byte(text))
	}
	return Digest(hash.Sum(nil))
}

// Combine returns the digest of a list of digests.
func Combine(digests ...Digest) Digest {
	hash := sha256.New()
	for i := range digests {
		hash.Write(digests[i][:])
	}
	return Digest(hash.Sum(nil))
}

// Executable returns the digest of the running binary.
func Executable() (Digest, error) {
	name, err := os.Executable()
	if err != nil {
		return Digest{}, err
	}
	file, err := os.Open(name)
	if err != nil {
		return Digest{}, err
	}
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return Digest(hash.Sum(nil)), errors.Join(err, file.Close())
}

// A Store is a cache directory, as one binary sees it. Several processes may
// share it. A nil store holds nothing.
type Store struct {
	files  *cache.Cache
	binary Digest
}

// Open returns the store in $CTRLVET_CACHE, or else in the user's cache
// directory. It returns nil if that variable is "off", or the directory is unusable.
func Open() *Store {
	dir := os.Getenv("CTRLVET_CACHE")
	if home, err := os.UserCacheDir(); dir == "" && err == nil {
		dir = filepath.Join(home, "ctrlvet")
	}
	if dir == "off" || os.MkdirAll(dir, 0o700) != nil { // it names the user's files and functions
		return nil
	}
	files, errOpen := cache.Open(dir)
	binary, errBinary := Executable()
	if errOpen != nil || errBinary != nil {
		return nil
	}
	return &Store{files, binary}
}

// Get returns the value that was put under key, or nil.
func Get[T any](s *Store, key Digest) *T {
	if s == nil {
		return nil
	}
	value := new(T)
	data, _, err := s.files.GetBytes(s.id(key)) // it verifies a checksum
	if err != nil || gob.NewDecoder(bytes.NewReader(data)).Decode(value) != nil {
		return nil
	}
	return value
}

// Put stores the value if it can.
func Put[T any](s *Store, key Digest, value *T) {
	var data bytes.Buffer
	if s != nil && gob.NewEncoder(&data).Encode(value) == nil {
		_ = s.files.PutBytes(s.id(key), data.Bytes())
	}
}

// Trim removes what has not been used for five days. It looks once a day.
func (s *Store) Trim() {
	if s != nil {
		_ = s.files.Trim()
	}
}

func (s *Store) id(key Digest) cache.ActionID { return cache.ActionID(Combine(s.binary, key)) }
