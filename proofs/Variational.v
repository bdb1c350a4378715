(* The update q is the one minimiser of J(ν) = w·E_ν[loss] + KL(ν‖π). The density of a rival ν may vanish. *)
From Coq Require Import Lra.
From Verify Require Import TemperedUpdate.
Open Scope R_scope.

Section Objective.
  Context {S : space} {prior : measure S} {loss : outcome S -> R} {w : R}.
  Hypotheses (probability : is_probability prior) (finite_Z : has_normalizer prior loss w).
  Local Notation Z := (normalizer prior loss w).
  Local Notation q := (after (tempered prior loss w)).

  Lemma log_update t : prior t <> 0 -> 0 < q t /\ ln (q t) = ln (prior t) - w * loss t - ln Z.
  Proof.
    intros positive%(positive_on_support _ _ (proj1 probability)).
    pose proof (factor_positive probability finite_Z t).
    rewrite update_density, ln_mult, ln_factor by assumption. nra.
  Qed.

  Lemma KL_of_update :
    is_integrable q loss -> has_finite_KL q prior /\ KL q prior = - w * integrate q loss - ln Z.
  Proof.
    intros finite_loss. pose proof (update_is_probability probability finite_Z) as q_probability.
    apply (KL_by_log_ratio q prior (fun t => - w * loss t - ln Z)); [apply q_probability | |].
    - intros t inside. rewrite update_zero_iff in inside by assumption.
      split; [now apply positive_on_support; [apply probability|] | destruct (log_update t inside); lra].
    - apply integrates_minus; [now apply integrates_scale, integrates_intro | now apply integrates_const].
  Qed.

  (* ln(dν/dq) = w·loss + ln(dν/dπ) + ln Z on the support of ν, and each term is integrable. *)
  Lemma KL_to_update nu : is_probability nu -> has_finite_KL nu prior -> is_integrable nu loss ->
    has_finite_KL nu q /\ KL nu q = J nu prior loss w + ln Z.
  Proof.
    intros nu_probability [dominated finite_KL] finite_loss. pose proof (proj1 nu_probability) as nu_measure.
    apply (KL_by_log_ratio nu q (fun t => w * loss t + ln (radon_nikodym nu prior t) + ln Z)); trivial.
    - intros t inside. pose proof (dominated_positive nu prior t (proj1 probability) dominated inside).
      rewrite ln_radon_nikodym by auto using positive_on_support. destruct (log_update t); lra.
    - apply integrates_plus; [apply integrates_plus | now apply integrates_const].
      + now apply integrates_scale, integrates_intro.
      + now apply integrates_intro.
  Qed.
End Objective.

Theorem gibbs_inequality (S : space) (q rival : measure S) :
  is_probability q -> is_probability rival -> has_finite_KL rival q ->
  KL rival q >= 0 /\ (KL rival q > 0 <-> differ rival q).
Proof. intros. split; [now apply Rle_ge, KL_nonneg | now apply KL_positive_iff]. Qed.

Section Claims.
  Variables (S : space) (prior : measure S) (loss : outcome S -> R) (w : R).
  Local Notation Z := (normalizer prior loss w).
  Local Notation u := (tempered prior loss w).
  Local Notation q := (after u).
  Local Notation objective nu := (J nu prior loss w).

  Theorem update_admissible :
    is_probability prior -> is_loss loss -> 0 < w -> has_normalizer prior loss w ->
    (has_update u -> is_integrable q loss) ->
    has_update u /\ has_finite_KL q prior /\ is_integrable q loss /\ 0 < Z
    /\ KL q prior = - w * integrate q loss - ln Z /\ has_finite_KL q prior.
  Proof.
    intros probability _ _ finite_Z finite_loss.
    pose proof (update_exists probability finite_Z). pose proof (normalizer_positive probability finite_Z).
    pose proof (KL_of_update probability finite_Z). tauto.
  Qed.

  Theorem variational_identity rival :
    is_probability prior -> is_loss loss -> 0 < w -> is_probability rival -> has_normalizer prior loss w ->
    has_finite_KL rival prior -> is_integrable rival loss ->
    has_update u /\ has_finite_KL rival q /\ 0 < Z /\ objective rival = KL rival q - ln Z.
  Proof.
    intros probability _ _ ? finite_Z ? ?.
    pose proof (update_exists probability finite_Z). pose proof (normalizer_positive probability finite_Z).
    destruct (KL_to_update probability finite_Z rival); trivial. do 3 (split; trivial). lra.
  Qed.

  (* The first three lines of the conclusion say that every term has a value. *)
  Theorem variational_optimality rival :
    is_probability prior -> is_loss loss -> 0 < w -> is_probability rival -> has_normalizer prior loss w ->
    (has_update u -> is_integrable q loss) -> has_finite_KL rival prior -> is_integrable rival loss ->
    has_update u /\ is_integrable q loss /\ has_finite_KL q prior /\ 0 < Z /\ has_finite_KL rival q
    /\ (objective q = - ln Z /\ objective rival - objective q = KL rival q)
    /\ (differ rival q -> objective rival > objective q).
  Proof.
    intros probability ? ? ? finite_Z ? ? ?.
    destruct update_admissible as (? & ? & ? & ? & entropy & _); trivial.
    destruct (variational_identity rival) as (_ & ? & _ & identity); trivial.
    destruct (gibbs_inequality S q rival) as [_ strict]; auto using update_is_probability.
    assert (least : objective q = - ln Z) by (unfold J; lra).
    do 5 (split; trivial). rewrite <- strict. lra.
  Qed.
End Claims.
