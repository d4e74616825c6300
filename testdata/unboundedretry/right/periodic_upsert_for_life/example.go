// Package example gets or creates a ConfigMap and then stamps it once
// a minute, for as long as the process lives. After a conflict it reads it again and
// waits for the next minute. No success ends it, so it is a periodic task and no retry.
package example

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/klog/v2"
)

func Announce(ctx context.Context, api typedcore.ConfigMapInterface) {
	for {
		cm, err := api.Get(ctx, "heartbeat", metav1.GetOptions{})
		if apierrors.IsNotFound(err) {
			cm, err = api.Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "heartbeat"}}, metav1.CreateOptions{})
		}
		for err == nil {
			time.Sleep(time.Minute)
			cm.Data = map[string]string{"seen": time.Now().Format(time.RFC3339)}
			cm, err = api.Update(ctx, cm, metav1.UpdateOptions{})
		}
		if !apierrors.IsConflict(err) {
			klog.ErrorS(err, "Cannot write the heartbeat")
			time.Sleep(time.Minute)
		}
	}
}
