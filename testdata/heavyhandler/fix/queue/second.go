package queue

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/klog/v2"
)

// secondFile uses the type that the fix of another file has declared.
func secondFile(ctx context.Context, secrets typedcore.SecretInterface) funcs {
	return funcs{AddFunc: func(obj any) {
		if err := secrets.Delete(ctx, obj.(*corev1.Pod).Name, metav1.DeleteOptions{}); err != nil { // want `writes .*SecretInterface.Delete`
			klog.ErrorS(err, "Deleting the secret")
		}
	}}
}
