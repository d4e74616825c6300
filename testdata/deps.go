// Package testdata pins the libraries that the fixtures import.
package testdata

import (
	_ "github.com/onsi/gomega"
	_ "k8s.io/client-go/dynamic"
	_ "k8s.io/client-go/informers"
	_ "k8s.io/client-go/kubernetes"
	_ "k8s.io/client-go/scale"
	_ "k8s.io/client-go/util/retry"
	_ "k8s.io/klog/v2"
	_ "sigs.k8s.io/controller-runtime"
)
