(* The hypotheses of each theorem on generalized Bayes can be met. The space is one toss of a coin,
   on which every function is measurable and integrable, so that [I] proves these. *)
From Coq Require Import Lra.
From Verify Require Import Coin TemperedUpdate Densities Variational Sequential.
Import ListNotations.
Open Scope R_scope.

Definition third : measure coin := biased (1 / 3).
Definition rival : measure coin := biased (3 / 4).
Definition costs (on_heads on_tails : R) (heads : outcome coin) : R := if heads then on_heads else on_tails.
Definition loss := costs 1 (-2).
Definition losses := [loss; costs 0 3].
Definition heads := costs 1 0.

Lemma third_is_probability : is_probability third.
Proof. apply biased_is_probability. lra. Qed.

Lemma rival_is_probability : is_probability rival.
Proof. apply biased_is_probability. lra. Qed.

Lemma rival_has_finite_KL : has_finite_KL rival third.
Proof. apply biased_has_finite_KL. lra. Qed.

Lemma rival_has_finite_KL_to_update : has_finite_KL rival (tempered third loss 2).
Proof.
  now apply KL_to_update; auto using third_is_probability, rival_is_probability, rival_has_finite_KL.
Qed.

Lemma heads_is_event : is_event heads.
Proof. split; [exact I | intros []; auto]. Qed.

Lemma losses_are_losses : losses <> [] /\ each losses is_loss.
Proof. now split. Qed.

Lemma losses_have_normalizers : have_normalizers third losses 2.
Proof. now intros. Qed.

Example weighted_measure_instance :=
  weighted_measure coin third loss 2 heads third_is_probability I Rlt_0_2 heads_is_event I.
Example update_normalized_instance := update_normalized coin third loss 2 third_is_probability I Rlt_0_2 I.
Example update_density_positive_instance :=
  update_density_positive coin third loss 2 true third_is_probability I Rlt_0_2 I.
Example level_set_bound_instance :=
  level_set_bound coin third loss 2 heads 500 third_is_probability I Rlt_0_2 heads_is_event ltac:(lra) I.
Example update_equivalent_instance :=
  update_equivalent coin third loss 2 heads third_is_probability I Rlt_0_2 heads_is_event I.

Example density_chain_rule_instance :=
  density_chain_rule coin third loss 2 rival true third_is_probability I Rlt_0_2 rival_is_probability I.
Example log_density_integrable_instance :=
  log_density_integrable coin third rival true third_is_probability rival_is_probability
    (proj1 rival_has_finite_KL).
Example kl_density_form_instance :=
  kl_density_form coin third loss 2 rival third_is_probability I Rlt_0_2 rival_is_probability I
    (fun _ _ => rival_has_finite_KL_to_update).

Example gibbs_inequality_instance :=
  gibbs_inequality coin third rival third_is_probability rival_is_probability rival_has_finite_KL.
Example update_admissible_instance :=
  update_admissible coin third loss 2 third_is_probability I Rlt_0_2 I (fun _ => I).
Example variational_identity_instance :=
  variational_identity coin third loss 2 rival third_is_probability I Rlt_0_2 rival_is_probability I
    rival_has_finite_KL I.
Example variational_optimality_instance :=
  variational_optimality coin third loss 2 rival third_is_probability I Rlt_0_2 rival_is_probability I
    (fun _ => I) rival_has_finite_KL I.

Example sequential_base_instance := sequential_base coin third loss 2 true third_is_probability I Rlt_0_2 I.
Example normalizer_product_instance :=
  normalizer_product coin third 2 losses third_is_probability Rlt_0_2 losses_are_losses
    losses_have_normalizers.
Example sequential_coherence_instance :=
  sequential_coherence coin third 2 losses true third_is_probability Rlt_0_2 losses_are_losses
    losses_have_normalizers.
