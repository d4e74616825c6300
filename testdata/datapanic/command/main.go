// Command command fails early at start-up, and again in its main loop.
package main

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
)

func main() {
	ctx := context.Background()
	cs := kubernetes.NewForConfigOrDie(ctrl.GetConfigOrDie())
	klog.Info(limit(ctx, cs))
	for tries := 0; ; tries++ {
		_, err := cs.CoreV1().Namespaces().Get(ctx, "home", metav1.GetOptions{})
		if err == nil {
			break
		}
		if tries == 5 {
			klog.Fatal(err)
		}
		time.Sleep(time.Second)
	}
	for range time.Tick(time.Minute) {
		if err := cs.CoreV1().Pods("home").Delete(ctx, "expired", metav1.DeleteOptions{}); err != nil {
			klog.Fatal(err) // want `an error from the API server leads to .klog\.Fatal.`
		}
	}
}

func limit(ctx context.Context, cs kubernetes.Interface) resource.Quantity {
	cm, err := cs.CoreV1().ConfigMaps("home").Get(ctx, "settings", metav1.GetOptions{})
	if err != nil {
		klog.Fatal(err)
	}
	return resource.MustParse(cm.Data["limit"])
}
