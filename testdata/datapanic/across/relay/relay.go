// Package relay stands between a controller and a package that it does not import.
package relay

import (
	corev1 "k8s.io/api/core/v1"

	"example.com/testdata/datapanic/across/manifests"
)

func Scratch(size string) *corev1.PersistentVolumeClaim {
	return manifests.Claim("scratch", manifests.Options{Size: size})
}

func Spill(size string) corev1.ResourceList { return manifests.Limits(size) }
