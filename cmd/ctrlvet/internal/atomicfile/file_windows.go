package atomicfile

import (
	"io/fs"
	"os"
	"syscall"
)

func keepOwner(*os.File, fs.FileInfo) {}

func hasHardLinks(name string, _ fs.FileInfo) bool {
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	var info syscall.ByHandleFileInformation
	return syscall.GetFileInformationByHandle(syscall.Handle(file.Fd()), &info) == nil && info.NumberOfLinks > 1
}
