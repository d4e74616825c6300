// Package example reads each request in the outer loop, which looks like a
// fresh read but lies outside the retry. The approval subresource checks the
// resourceVersion like any update.
package example

import (
	"context"

	certv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/util/retry"
)

func DenyAll(ctx context.Context, cs kubernetes.Interface, names []string) error {
	api := cs.CertificatesV1().CertificateSigningRequests()
	for _, name := range names {
		req, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		req.Status.Conditions = append(req.Status.Conditions, certv1.CertificateSigningRequestCondition{
			Type:   certv1.CertificateDenied,
			Status: corev1.ConditionTrue,
		})
		err = retry.RetryOnConflict(retry.DefaultRetry, func() error {
			_, err := api.UpdateApproval(ctx, name, req, metav1.UpdateOptions{}) // want `.req. is sent again after a conflict without being re-read`
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
