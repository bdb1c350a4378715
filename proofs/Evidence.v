(* The evidence ∫ Pʸ(xⁿ) dν(y) of data: when it is finite, and the integrals that are multiples of it. *)
From Coq Require Import Lra.
From Verify Require Export Families.
Import ListNotations.
Open Scope R_scope.

Section Evidence.
  Context {M : prior_space}.
  Local Notation f := (members M).
  Implicit Types (nu pi : prior M) (xs ys past future : list (point f)) (y : mean f).

  Lemma everywhere_mean nu : everywhere nu (fun y : mean f => mean_range f y).
  Proof. intros y _. apply is_mean. Qed.

  Lemma everywhere_parameter nu : everywhere nu (fun y : mean f => is_parameter f (canonical f y)).
  Proof. intros y _. apply canonical_is_parameter, is_mean. Qed.

  Lemma probability_is_prior nu : is_probability nu -> is_prior nu.
  Proof. intros probability. split; [apply probability | exact (probability_not_null nu probability)]. Qed.

  (** The likelihood *)

  Lemma likelihood_exp xs y : likelihood xs y = exp (total (over xs (log_likelihood f (canonical f y)))).
  Proof. apply product_exp. Qed.

  Lemma likelihood_positive xs y : 0 < likelihood xs y.
  Proof. rewrite likelihood_exp. apply exp_pos. Qed.

  Lemma likelihood_app xs ys y : likelihood (xs ++ ys) y = likelihood xs y * likelihood ys y.
  Proof. apply product_app. Qed.

  Lemma likelihood_by_divergences xs y :
    likelihood xs y = exp (total (over xs (conjugate f))) * exp (- total (over xs (fun x => D f x y))).
  Proof. unfold D. rewrite likelihood_exp, total_minus, <- exp_plus. f_equal. ring. Qed.

  (* The greatest likelihood that a member gives the data. *)
  Definition best xs : R := exp (INR (length xs) * conjugate f (average xs)).

  Lemma best_positive xs : 0 < best xs.
  Proof. apply exp_pos. Qed.

  Lemma weight_by_likelihood xs y : exp (- INR (length xs) * D f (average xs) y) = likelihood xs y / best xs.
  Proof. unfold best, D. rewrite likelihood_exp, log_likelihood_total, <- exp_minus. f_equal. ring. Qed.

  (** The evidence *)

  Lemma evidence_positive nu xs : has_evidence nu xs -> 0 < evidence nu xs.
  Proof. now intros (_ & _ & positive). Qed.

  Lemma has_evidence_intro nu xs :
    is_prior nu -> each xs (core f) -> is_integrable nu (likelihood xs) -> has_evidence nu xs.
  Proof.
    intros [measure not_null] inside finite. repeat split; trivial.
    apply (integrate_positive nu); trivial. intros y _. apply likelihood_positive.
  Qed.

  Lemma has_evidence_by_multiple nu xs g c : is_prior nu -> each xs (core f) -> is_integrable nu g ->
    (forall y, likelihood xs y = c * g y) -> has_evidence nu xs.
  Proof.
    intros ? ? finite%(is_integrable_scale _ c) multiple. apply has_evidence_intro; trivial.
    revert finite. apply is_integrable_ext. intros y _. now rewrite multiple.
  Qed.

  Lemma finite_has_evidence nu : is_prior nu -> has_finite_mass nu -> has_evidence nu [].
  Proof. intros. now apply has_evidence_intro. Qed.

  (* Further data multiply the likelihood by a bounded factor. *)
  Lemma has_evidence_app nu past future :
    is_prior nu -> has_evidence nu past -> each future (core f) -> has_evidence nu (past ++ future).
  Proof.
    intros prior (seen & finite & _) further.
    assert (inside : each (past ++ future) (core f)) by now apply each_app.
    apply has_evidence_intro; trivial.
    apply is_integrable_dominated with (fun y => exp (total (over future (conjugate f))) * likelihood past y).
    - apply prior.
    - eapply measurable_ext; [intros y; symmetry; apply likelihood_by_divergences|].
      apply measurable_mult, measurable_exp, measurable_opp; [apply measurable_const|].
      apply (measurable_total _ _ (fun (y : mean f) x => D f x y)). intros x seen_x.
      now apply divergence_measurable, inside.
    - now apply is_integrable_scale.
    - intros y _. split; [left; apply likelihood_positive|]. rewrite likelihood_app, Rmult_comm.
      apply Rmult_le_compat_r; [left; apply likelihood_positive|]. rewrite likelihood_exp.
      apply exp_monotone, total_monotone.
      auto using log_likelihood_le_conjugate, canonical_is_parameter, is_mean.
  Qed.

  Lemma proper_has_evidence nu xs :
    is_prior nu -> each xs (core f) -> F nu (INR (length xs)) (average xs) -> has_evidence nu xs.
  Proof.
    intros ? ? [_ finite]. apply (has_evidence_by_multiple _ _ _ (best xs)) with (3 := finite); trivial.
    intros y. rewrite weight_by_likelihood. field. apply exp_nonzero.
  Qed.

  Lemma probability_has_evidence nu xs : is_probability nu -> each xs (core f) -> has_evidence nu xs.
  Proof.
    intros probability. pose proof (probability_is_prior nu probability).
    apply (has_evidence_app nu []), finite_has_evidence, probability; assumption.
  Qed.

  Lemma evidence_ext nu xs ys :
    (forall y, likelihood xs y = likelihood ys y) -> evidence nu xs = evidence nu ys.
  Proof. intros same. apply integrate_ext. intros y _. apply same. Qed.

  Lemma evidence_comm nu xs ys : evidence nu (xs ++ ys) = evidence nu (ys ++ xs).
  Proof. apply evidence_ext. intros y. rewrite !likelihood_app. ring. Qed.

  Lemma Q_of_probability nu xs : is_probability nu -> Q nu xs [] = evidence nu xs.
  Proof.
    intros (_ & _ & one). unfold Q. change (evidence nu []) with (mass nu). rewrite one. simpl. field.
  Qed.

  (** Multiples of the evidence *)

  Lemma integrates_multiple nu xs c pi g : has_evidence nu xs ->
    (forall y, pi y * g y = c * (nu y * likelihood xs y)) -> integrates pi g (c * evidence nu xs).
  Proof.
    intros (_ & finite%integrates_intro%(integrates_scale _ c) & _) multiple.
    apply (integrates_transfer _ _ _ _ _ _ finite); [|reflexivity]. intros y. rewrite multiple. ring.
  Qed.

  Lemma integrates_weight nu xs : has_evidence nu xs ->
    integrates nu (fun y : mean f => exp (- INR (length xs) * D f (average xs) y)) (evidence nu xs / best xs).
  Proof.
    intros finite. unfold Rdiv. rewrite Rmult_comm. apply integrates_multiple; trivial.
    intros y. rewrite weight_by_likelihood. unfold Rdiv. ring.
  Qed.

  Lemma prior_integral_by_evidence nu xs :
    has_evidence nu xs -> prior_integral nu (average xs) (INR (length xs)) = evidence nu xs / best xs.
  Proof. apply integrates_weight. Qed.

  Lemma integrates_posterior nu past future c g : has_evidence nu (past ++ future) ->
    (forall y, g y = c * likelihood future y) -> integrates (posterior nu past) g (c * Q nu future past).
  Proof.
    intros finite multiple.
    replace (c * Q nu future past) with (c / evidence nu past * evidence nu (past ++ future))
      by (unfold Q, Rdiv; ring).
    apply integrates_multiple; trivial.
    intros y. rewrite multiple, likelihood_app. unfold posterior, Rdiv. ring.
  Qed.

  Lemma Q_positive nu past future :
    has_evidence nu past -> has_evidence nu (past ++ future) -> 0 < Q nu future past.
  Proof. intros. now apply Rdiv_lt_0_compat; apply evidence_positive. Qed.

  (* Any multiple of the posterior predicts as the mixture does after the past. *)
  Lemma reweighted_predicts nu past future c g :
    is_prior nu -> has_evidence nu past -> each future (core f) -> 0 < c ->
    (forall y, exp (g y) = likelihood past y / c) ->
    has_evidence (reweighted nu g) [] /\ has_evidence (reweighted nu g) future
    /\ Q (reweighted nu g) future [] = Q nu future past.
  Proof.
    intros prior proper inside positive multiple.
    assert (after : forall xs, each xs (core f) ->
      has_evidence (reweighted nu g) xs /\ evidence (reweighted nu g) xs = / c * evidence nu (past ++ xs)).
    { intros xs further. pose proof (has_evidence_app nu past xs prior proper further) as longer.
      destruct (integrates_multiple nu _ (/ c) (reweighted nu g) (likelihood xs) longer) as [finite value].
      - intros y. unfold reweighted. rewrite multiple, likelihood_app. unfold Rdiv. ring.
      - repeat split; trivial. unfold evidence at 1. rewrite value.
        auto using Rmult_lt_0_compat, Rinv_0_lt_compat, evidence_positive. }
    destruct (after [] (each_nil _)) as [? mass], (after future inside) as [? value].
    do 2 (split; trivial). unfold Q. simpl. rewrite mass, value, app_nil_r.
    apply evidence_positive in proper. field. lra.
  Qed.
End Evidence.

(* [auto with evidence] shows that the terms of a statement about mixtures have values. *)
Create HintDb evidence.
#[export] Hint Resolve is_mean canonical_is_parameter core_average
  each_nil exp_nonzero exp_pos best_positive likelihood_positive evidence_positive Q_positive
  has_evidence_app probability_has_evidence Rgt_not_eq Rlt_gt Rdiv_lt_0_compat : evidence.
#[export] Hint Extern 0 (everywhere _ _) =>
  exact (everywhere_mean _) || exact (everywhere_parameter _) : evidence.
#[export] Hint Extern 1 (each (_ ++ _) _) => apply each_app; split : evidence.
#[export] Hint Extern 1 (each (_ :: _) _) => apply each_cons; split : evidence.
#[export] Hint Extern 1 (_ /\ _) => split : evidence.

(* Unlike [repeat split], it leaves definitions closed. *)
Ltac splits := repeat match goal with |- _ /\ _ => split end.
