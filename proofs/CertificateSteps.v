(* The logical steps of a proof certificate, and the mean value theorem. No tactic here searches. *)
From Coq Require Import Reals Lra Classical_Prop.
From Verify Require Export CertificateSigns.
Open Scope R_scope.

Lemma have (P : Prop) {G : Prop} : P -> (P -> G) -> G.
Proof. auto. Qed.
Lemma both {P Q : Prop} : P -> (P -> Q) -> P /\ Q.
Proof. auto. Qed.
Lemma absurd_order {G : Prop} : 0 < 0 -> G.
Proof. intros []%Rlt_irrefl. Qed.
Lemma naming (x : R) {G : Prop} : (forall v, v = x -> G) -> G.
Proof. eauto. Qed.
Lemma replacing (G : R -> Prop) old new : old = new -> G new -> G old.
Proof. now intros ->. Qed.

(** The normal form of a condition has only /\, \/, <, <=, = and <>. *)

Section Normal.
  Variables (P Q P' Q' : Prop) (a b : R).
  Local Ltac by_cases := destruct (classic P); tauto.
  Lemma normal_and : (P <-> P') -> (Q <-> Q') -> (P /\ Q <-> P' /\ Q'). Proof. tauto. Qed.
  Lemma normal_or : (P <-> P') -> (Q <-> Q') -> (P \/ Q <-> P' \/ Q'). Proof. tauto. Qed.
  Lemma normal_if : (~ P <-> P') -> (Q <-> Q') -> ((P -> Q) <-> P' \/ Q'). Proof. by_cases. Qed.
  Lemma normal_not_and : (~ P <-> P') -> (~ Q <-> Q') -> (~ (P /\ Q) <-> P' \/ Q'). Proof. by_cases. Qed.
  Lemma normal_not_or : (~ P <-> P') -> (~ Q <-> Q') -> (~ (P \/ Q) <-> P' /\ Q'). Proof. tauto. Qed.
  Lemma normal_not_if : (P <-> P') -> (~ Q <-> Q') -> (~ (P -> Q) <-> P' /\ Q'). Proof. by_cases. Qed.
  Lemma normal_not_not : (P <-> P') -> (~ ~ P <-> P'). Proof. by_cases. Qed.
  Lemma normal_not_true : ~ True <-> False. Proof. tauto. Qed.
  Lemma normal_not_false : ~ False <-> True. Proof. tauto. Qed.
  Lemma normal_gt : a > b <-> b < a. Proof. reflexivity. Qed.
  Lemma normal_ge : a >= b <-> b <= a. Proof. lra. Qed.
  Lemma normal_not_lt : ~ a < b <-> b <= a. Proof. lra. Qed.
  Lemma normal_not_le : ~ a <= b <-> b < a. Proof. lra. Qed.
  Lemma normal_not_gt : ~ a > b <-> a <= b. Proof. lra. Qed.
  Lemma normal_not_ge : ~ a >= b <-> a < b. Proof. lra. Qed.
End Normal.

(* Proves [P <-> ?normal_form]. *)
Ltac normal :=
  lazymatch goal with
  | |- _ /\ _ <-> _ => eapply normal_and; normal
  | |- _ \/ _ <-> _ => eapply normal_or; normal
  | |- (_ -> _) <-> _ => eapply normal_if; normal
  | |- ~ (_ /\ _) <-> _ => eapply normal_not_and; normal
  | |- ~ (_ \/ _) <-> _ => eapply normal_not_or; normal
  | |- ~ (_ -> _) <-> _ => eapply normal_not_if; normal
  | |- ~ ~ _ <-> _ => eapply normal_not_not; normal
  | |- ~ True <-> _ => exact normal_not_true
  | |- ~ False <-> _ => exact normal_not_false
  | |- ?a > ?b <-> _ => exact (normal_gt a b)
  | |- ?a >= ?b <-> _ => exact (normal_ge a b)
  | |- ~ ?a < ?b <-> _ => exact (normal_not_lt a b)
  | |- ~ ?a <= ?b <-> _ => exact (normal_not_le a b)
  | |- ~ ?a > ?b <-> _ => exact (normal_not_gt a b)
  | |- ~ ?a >= ?b <-> _ => exact (normal_not_ge a b)
  | |- ?P <-> _ => exact (iff_refl P)
  end.

Lemma by_normal {P Q : Prop} : (P <-> Q) -> Q -> P.
Proof. tauto. Qed.
Lemma from_normal {P Q G : Prop} : (P <-> Q) -> (Q -> G) -> P -> G.
Proof. tauto. Qed.
Lemma by_cases (P : Prop) {Q G : Prop} : (~ P <-> Q) -> (P -> G) -> (Q -> G) -> G.
Proof. destruct (classic P); tauto. Qed.

Ltac replace_by G old new := refine (replacing G old new _ _); cbv beta.
Ltac normalize := lazymatch goal with |- ?P => notypeclasses refine (@by_normal P _ _ _) end; [normal |].
Ltac cases P := lazymatch goal with |- ?G => notypeclasses refine (@by_cases P _ G _ _ _) end; [normal | |].

(* Proves a generated statement that has n hypotheses, from a proof of its normal form. *)
Ltac part_by_part :=
  lazymatch goal with |- _ /\ _ => split; part_by_part | |- _ => first [exact I | assumption | tauto] end.
Ltac restate n proof :=
  lazymatch n with
  | S ?m =>
      lazymatch goal with |- ?P -> ?G => notypeclasses refine (@from_normal P _ G _ _) end; [normal |];
      intro; restate m proof
  | O =>
      normalize; pose proof proof as proved;
      repeat lazymatch goal with H : _ /\ _ |- _ => destruct H end;
      try lazymatch type of proved with ?P -> _ => refine (have P _ _); [clear proved; part_by_part | intros ?%proved] end;
      repeat lazymatch goal with H : _ /\ _ |- _ => destruct H end;
      part_by_part
  end.

(** Derivatives *)

Definition slope : (R -> R) -> R -> R -> Prop := derivable_pt_lim.

Lemma slope_as f t d e : slope f t d -> d = e -> slope f t e.
Proof. now intros ? <-. Qed.
Lemma slope_chain g u t dg du : slope g (u t) dg -> slope u t du -> slope (fun x => g (u x)) t (dg * du).
Proof. intros G U. exact (derivable_pt_lim_comp u g t du dg U G). Qed.

Section Rules.
  Variables (u v : R -> R) (c t du dv : R).
  Hypotheses (U : slope u t du) (V : slope v t dv).
  Lemma slope_plus : slope (fun x => u x + v x) t (du + dv). Proof. exact (derivable_pt_lim_plus _ _ _ _ _ U V). Qed.
  Lemma slope_minus : slope (fun x => u x - v x) t (du - dv). Proof. exact (derivable_pt_lim_minus _ _ _ _ _ U V). Qed.
  Lemma slope_negative : slope (fun x => - u x) t (- du). Proof. exact (derivable_pt_lim_opp _ _ _ U). Qed.
  Lemma slope_times : slope (fun x => u x * v x) t (du * v t + u t * dv).
  Proof. exact (derivable_pt_lim_mult _ _ _ _ _ U V). Qed.
  Lemma slope_scaled : slope (fun x => c * u x) t (c * du). Proof. exact (derivable_pt_lim_scal _ c _ _ U). Qed.
  Lemma slope_scaled_after : slope (fun x => u x * c) t (du * c).
  Proof. exact (derivable_pt_lim_scal_right _ _ _ c U). Qed.
  Lemma slope_over : v t <> 0 -> slope (fun x => u x / v x) t ((du * v t - u t * dv) / v t ^ 2).
  Proof. intros N. apply (slope_as _ _ _ _ (derivable_pt_lim_div _ _ _ _ _ U V N)). unfold Rsqr. now field. Qed.
  Lemma slope_power n m : Z.of_nat (S n) = m -> slope (fun x => u x ^ S n) t (IZR m * u t ^ n * du).
  Proof.
    intros <-. rewrite <- INR_IZR_INZ. exact (slope_chain _ u _ _ _ (derivable_pt_lim_pow (u t) (S n)) U).
  Qed.
End Rules.

Lemma slope_inverse u t du : slope u t du -> u t <> 0 -> slope (fun x => / u x) t (- du / u t ^ 2).
Proof.
  intros U N. apply (derivable_pt_lim_ext (fun x => 1 / u x)); [intros; unfold Rdiv; ring |].
  apply (slope_as _ _ _ _ (slope_over _ _ _ _ _ (derivable_pt_lim_const 1 t) U N)). unfold fct_cte. now field.
Qed.
Lemma slope_real_power u v t du dv : slope u t du -> slope v t dv -> 0 < u t ->
  slope (fun x => Rpower (u x) (v x)) t (Rpower (u t) (v t) * (dv * ln (u t) + v t * du / u t)).
Proof.
  intros U V P. apply (slope_chain exp (fun x => v x * ln (u x))); [apply derivable_pt_lim_exp |].
  apply (slope_as _ _ _ _ (slope_times _ _ _ _ _ V (slope_chain ln u _ _ _ (derivable_pt_lim_ln _ P) U))). field. lra.
Qed.
Lemma slope_ln x : 0 < x -> slope ln x (1 / x).
Proof. intros P. apply (slope_as _ _ _ _ (derivable_pt_lim_ln _ P)). lra. Qed.
Lemma slope_sqrt x : 0 < x -> slope sqrt x (1 / (2 * sqrt x)).
Proof. intros P. apply (slope_as _ _ _ _ (derivable_pt_lim_sqrt _ P)). lra. Qed.
Lemma slope_atan x : slope atan x (1 / (1 + x ^ 2)).
Proof. apply (slope_as _ _ _ _ (derivable_pt_lim_atan x)). lra. Qed.

(* Follows verify/prove/checker/derivatives.py, rule for rule. *)
Ltac derive :=
  cbv beta;
  lazymatch goal with |- slope ?f ?t _ =>
  lazymatch f with
  | fun _ => ?c => exact (derivable_pt_lim_const c t)
  | fun x => x => exact (derivable_pt_lim_id t)
  | fun x => @?u x + @?v x => refine (slope_plus u v t _ _ _ _); derive
  | fun x => @?u x - @?v x => refine (slope_minus u v t _ _ _ _); derive
  | fun x => - @?u x => refine (slope_negative u t _ _); derive
  | fun x => @?u x * @?v x =>
      lazymatch constr:((u, v)) with
      | (fun _ => ?c, _) => refine (slope_scaled v c t _ _); derive
      | (_, fun _ => ?c) => refine (slope_scaled_after u c t _ _); derive
      | _ => refine (slope_times u v t _ _ _ _); derive
      end
  | fun x => @?u x / @?v x =>
      lazymatch v with
      | fun _ => ?c => refine (slope_scaled_after u (/ c) t _ _); derive
      | _ => refine (slope_over u v t _ _ _ _ _); [derive | derive | assumption]
      end
  | fun x => / @?u x => refine (slope_inverse u t _ _ _); [derive | assumption]
  | fun x => @?u x ^ 0 => exact (derivable_pt_lim_const 1 t)
  | fun x => @?u x ^ S ?n => refine (slope_power u t _ _ n _ _); [derive | reflexivity]
  | fun x => Rpower (@?u x) (@?v x) => refine (slope_real_power u v t _ _ _ _ _); [derive | derive | assumption]
  | fun x => ?g (@?u x) =>
      refine (slope_chain g u t _ _ _ _); [| derive];
      lazymatch g with
      | exp => apply derivable_pt_lim_exp
      | ln => apply slope_ln; assumption
      | sqrt => apply slope_sqrt; assumption
      | sin => apply derivable_pt_lim_sin
      | cos => apply derivable_pt_lim_cos
      | atan => apply slope_atan
      | sinh => apply derivable_pt_lim_sinh
      | cosh => apply derivable_pt_lim_cosh
      end
  end end.

(* f has the derivative d, which is also e, wherever it is smooth. The point t lies a share s of the way from a to b. *)
Theorem mean_value_step (f d e : R -> R) (smooth : R -> Prop) (a b : R) {G : Prop} :
  (forall t, smooth t -> slope f t (d t)) ->
  (forall s t, 0 <= s -> s <= 1 -> t = a + s * (b - a) -> smooth t /\ d t = e t) ->
  (forall s t, 0 < s -> s < 1 -> t = a + s * (b - a) -> smooth t -> f b - f a = (b - a) * e t -> G) -> G.
Proof.
  intros D along finish. pose (at_share s := a + s * (b - a)).
  destruct (MVT_cor2 (fun s => f (at_share s)) (fun s => d (at_share s) * (b - a)) 0 1 Rlt_0_1) as (s & E & S).
  - intros s [? ?]. apply (slope_chain f at_share); [now apply D, (along s) |].
    apply (slope_as _ _ (0 + 1 * (b - a))); [unfold at_share; derive | ring].
  - destruct (along s (at_share s)) as [? same]; [lra | lra | reflexivity |].
    apply (finish s (at_share s)); try tauto. rewrite <- same.
    replace (at_share 1) with b in E by (unfold at_share; ring).
    replace (at_share 0) with a in E by (unfold at_share; ring). lra.
Qed.

Ltac mean_value f d e smooth a b :=
  refine (mean_value_step f d e smooth a b _ _ _); cbv beta;
  [clear; intros ? ?; repeat lazymatch goal with H : _ /\ _ |- _ => destruct H end; derive | |].
