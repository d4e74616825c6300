// Package namesake has work that the work for a later object of the same name must not replace.
package namesake

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"
)

func usesUID(ctx context.Context, secrets typedcore.SecretInterface) cache.ResourceEventHandlerFuncs {
	return cache.ResourceEventHandlerFuncs{AddFunc: func(obj any) {
		name := string(obj.(metav1.Object).GetUID())
		if _, err := secrets.Patch(ctx, name, "", nil, metav1.PatchOptions{}); err != nil { // want `SecretInterface.Patch`
			klog.ErrorS(err, "Marking the secret")
		}
	}}
}
