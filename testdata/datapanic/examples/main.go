// Command examples shows how to list pods, and is not shipped.
package main

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	ctrl "sigs.k8s.io/controller-runtime"
)

func main() {
	cs := kubernetes.NewForConfigOrDie(ctrl.GetConfigOrDie())
	for range time.Tick(time.Minute) {
		if _, err := cs.CoreV1().Pods("").List(context.Background(), metav1.ListOptions{}); err != nil {
			panic(err)
		}
	}
}
